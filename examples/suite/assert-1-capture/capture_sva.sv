module capture_sva (
    input  logic clk,
    input  logic rst,
    input  logic load,
    input  logic [3:0] d,
    input  logic [3:0] q
);
  // Write the assertions here.
endmodule

bind capture capture_sva checks (.*);
