module stage_sva (
    input logic       clk,
    input logic       rst,
    input logic       in_valid,
    input logic       in_ready,
    input logic [7:0] in_data,
    input logic       out_valid,
    input logic       out_ready,
    input logic [7:0] out_data
);
  a_accept: assert property (@(posedge clk) disable iff (rst) rst && in_valid |=> out_valid);
endmodule

bind stage stage_sva checks (.*);
