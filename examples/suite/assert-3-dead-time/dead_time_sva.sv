module dead_time_sva (
    input  logic clk,
    input  logic rst,
    input  logic drive,
    input  logic high,
    input  logic low
);
  // Write the assertions here.
endmodule

bind dead_time dead_time_sva checks (.*);
