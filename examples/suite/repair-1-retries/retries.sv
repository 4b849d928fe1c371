module retries (
    input  logic clk,
    input  logic rst,
    input  logic used,
    output logic [2:0] left
);
  always_ff @(posedge clk) begin
    if (rst) left <= 3'd4;
    else if (used && left != 3'd0) left <= left - 3'd1;
  end
endmodule
