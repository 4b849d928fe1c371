module status_bits (
    input  logic clk,
    input  logic rst,
    input  logic [3:0] events,
    input  logic write,
    input  logic [3:0] wdata,
    output logic [3:0] status
);
  logic [3:0] clear;

  assign clear = write ? wdata : 4'h0;

  always_ff @(posedge clk) begin
    if (rst) status <= 4'h0;
    else status <= (status | events) & ~clear;
  end
endmodule
