module unstuff (
    input  logic clk,
    input  logic rst,
    input  logic valid,
    input  logic data,
    output logic keep,
    output logic error
);
endmodule
