module peak_hold (
    input  logic clk,
    input  logic rst,
    input  logic [5:0] sample,
    input  logic valid,
    input  logic restart,
    output logic [5:0] peak
);
endmodule
