module distance (
    input  logic [4:0] a,
    input  logic [4:0] b,
    output logic [4:0] gap
);
  always_comb begin
    if (a > b) gap = a - b;
    else gap = b + a;
  end
endmodule
