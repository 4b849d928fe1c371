module occupancy_sva (
    input  logic clk,
    input  logic rst,
    input  logic enter,
    input  logic leave,
    input  logic [2:0] count,
    input  logic full
);
  // Write the assertions here.
endmodule

bind occupancy occupancy_sva checks (.*);
