module undo_stack (
    input  logic clk,
    input  logic rst,
    input  logic [3:0] data,
    input  logic push,
    input  logic pop,
    output logic [2:0] depth,
    output logic [3:0] top
);
endmodule
