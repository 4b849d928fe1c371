module interlock_sva (
    input  logic clk,
    input  logic rst,
    input  logic want_up,
    input  logic want_down,
    input  logic up,
    input  logic down
);
  // Write the assertions here.
endmodule

bind interlock interlock_sva checks (.*);
