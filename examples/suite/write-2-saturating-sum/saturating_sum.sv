module saturating_sum (
    input  logic [4:0] a,
    input  logic [4:0] b,
    output logic [4:0] sum,
    output logic clipped
);
endmodule
