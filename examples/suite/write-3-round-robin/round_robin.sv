module round_robin (
    input  logic clk,
    input  logic rst,
    input  logic [3:0] req,
    output logic [3:0] grant
);
endmodule
