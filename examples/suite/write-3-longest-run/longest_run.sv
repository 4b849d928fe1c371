module longest_run (
    input  logic [9:0] x,
    output logic [3:0] length,
    output logic [3:0] place
);
endmodule
