module lock_owner (
    input  logic clk,
    input  logic rst,
    input  logic take,
    input  logic give,
    input  logic [1:0] id,
    output logic locked,
    output logic [1:0] owner
);
  always_ff @(posedge clk) begin
    if (rst) begin
      locked <= 1'b0;
      owner <= 2'd0;
    end else if (!locked && take) begin
      locked <= 1'b1;
      owner <= id;
    end else if (locked && give && id == owner) begin
      locked <= 1'b0;
    end
  end
endmodule
