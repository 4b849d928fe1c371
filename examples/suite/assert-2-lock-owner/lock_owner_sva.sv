module lock_owner_sva (
    input  logic clk,
    input  logic rst,
    input  logic take,
    input  logic give,
    input  logic [1:0] id,
    input  logic locked,
    input  logic [1:0] owner
);
  // Write the assertions here.
endmodule

bind lock_owner lock_owner_sva checks (.*);
