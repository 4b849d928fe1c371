module load_extend (
    input  logic [31:0] word,
    input  logic [1:0] offset,
    input  logic half,
    input  logic is_signed,
    output logic [31:0] value
);
  logic [7:0] b;
  logic [15:0] h;

  assign b = word[8*offset+:8];
  assign h = offset[0] ? word[31:16] : word[15:0];
  assign value = half ? {{16{is_signed & b[7]}}, h} : {{24{is_signed & b[7]}}, b};
endmodule
