module occupancy (
    input  logic clk,
    input  logic rst,
    input  logic enter,
    input  logic leave,
    output logic [2:0] count,
    output logic full
);
  assign full = count == 3'd5;

  always_ff @(posedge clk) begin
    if (rst) count <= 3'd0;
    else if (enter && !leave && !full) count <= count + 3'd1;
    else if (leave && !enter && count != 3'd0) count <= count - 3'd1;
  end
endmodule
