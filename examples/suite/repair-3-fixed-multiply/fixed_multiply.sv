module fixed_multiply (
    input  logic [7:0] a,
    input  logic [7:0] b,
    output logic [7:0] p,
    output logic clipped
);
  logic signed [15:0] product, rounded;
  logic up;

  assign product = $signed(a) * $signed(b);
  assign up = product[3] && product[2:0] != 3'd0;
  assign rounded = (product >>> 4) + {15'd0, up};
  assign clipped = rounded > 16'sd127 || rounded < -16'sd128;
  assign p = !clipped ? rounded[7:0] : rounded[15] ? 8'h80 : 8'h7f;
endmodule
