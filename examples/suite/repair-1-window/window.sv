module window (
    input  logic [3:0] x,
    input  logic [3:0] lo,
    input  logic [3:0] hi,
    output logic hit
);
  logic above, below;

  assign above = x >= lo
  assign below = x <= hi;
  assign hit = above && below;
endmodule
