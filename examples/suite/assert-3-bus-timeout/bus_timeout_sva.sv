module bus_timeout_sva (
    input  logic clk,
    input  logic rst,
    input  logic start,
    input  logic ack,
    input  logic req,
    input  logic done,
    input  logic expired
);
  // Write the assertions here.
endmodule

bind bus_timeout bus_timeout_sva checks (.*);
