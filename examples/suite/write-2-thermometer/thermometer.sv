module thermometer (
    input  logic [7:0] code,
    output logic valid,
    output logic [3:0] level
);
endmodule
