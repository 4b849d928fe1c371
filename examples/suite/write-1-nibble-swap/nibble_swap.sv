module nibble_swap (
    input  logic [7:0] x,
    input  logic swap,
    output logic [7:0] y
);
endmodule
