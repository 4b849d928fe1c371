// One decimal digit.
module counter (
    input  logic       clk,
    input  logic       rst,
    input  logic       en,
    output logic [3:0] count,
    output logic       carry
);
  assign carry = en && count == 4'd9;

  always_ff @(posedge clk) begin
    if (rst) count <= 4'd0;
    else if (en) begin
      if (count == 4'd10) count <= 4'd0;
      else count <= count + 4'd1;
    end
  end
endmodule
