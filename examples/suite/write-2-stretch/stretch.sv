module stretch (
    input  logic clk,
    input  logic rst,
    input  logic start,
    output logic busy
);
endmodule
