module cdc_handshake (
    input  logic src_clk,
    input  logic dst_clk,
    input  logic rst,
    input  logic src_valid,
    input  logic [7:0] src_data,
    output logic src_ready,
    output logic dst_valid,
    output logic [7:0] dst_data
);
  logic req, ack;
  logic [1:0] req_sync, ack_sync;
  logic [7:0] held;

  assign src_ready = req == ack_sync[1];

  always_ff @(posedge src_clk) begin
    ack_sync <= rst ? 2'b00 : {ack_sync[0], req};
    if (rst) req <= 1'b0;
    else if (src_valid && src_ready) req <= !req;
    if (src_valid) held <= src_data;
  end

  always_ff @(posedge dst_clk) begin
    req_sync <= rst ? 2'b00 : {req_sync[0], req};
    ack <= !rst && req_sync[1];
    dst_valid <= !rst && req_sync[1] && !ack;
    dst_data <= held;
  end
endmodule
