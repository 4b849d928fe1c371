module stall_pipe (
    input  logic clk,
    input  logic rst,
    input  logic stall,
    input  logic flush,
    input  logic in_valid,
    input  logic [7:0] in_data,
    output logic out_valid,
    output logic [7:0] out_data
);
  logic mid_valid;
  logic [7:0] mid_data;

  always_ff @(posedge clk) begin
    if (!stall) begin
      mid_valid <= in_valid;
      mid_data = in_data;
      out_valid <= mid_valid;
      out_data <= mid_data;
    end
    if (rst || (flush && !stall)) begin
      mid_valid <= 1'b0;
      out_valid <= 1'b0;
    end
  end
endmodule
