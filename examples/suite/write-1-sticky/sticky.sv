module sticky (
    input  logic clk,
    input  logic rst,
    input  logic raise,
    input  logic clear,
    output logic flag
);
endmodule
