module interlock (
    input  logic clk,
    input  logic rst,
    input  logic want_up,
    input  logic want_down,
    output logic up,
    output logic down
);
  always_ff @(posedge clk) begin
    if (rst) begin
      up <= 1'b0;
      down <= 1'b0;
    end else begin
      up <= want_up && !want_down;
      down <= want_down && !want_up;
    end
  end
endmodule
