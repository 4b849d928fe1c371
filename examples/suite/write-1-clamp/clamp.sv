module clamp (
    input  logic [4:0] x,
    input  logic [4:0] limit,
    output logic [4:0] y
);
endmodule
