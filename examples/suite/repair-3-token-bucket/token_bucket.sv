module token_bucket (
    input  logic clk,
    input  logic rst,
    input  logic request,
    input  logic [2:0] cost,
    output logic grant,
    output logic [3:0] tokens
);
  logic [1:0] phase;
  logic [4:0] rest, next;

  assign grant = request && tokens >= {1'b0, cost};
  assign rest = {1'b0, tokens} - (request ? {2'b0, cost} : 5'd0);
  assign next = rest + (phase == 2'd2 ? 5'd5 : 5'd0);

  always_ff @(posedge clk) begin
    if (rst) begin
      phase <= 2'd0;
      tokens <= 4'd12;
    end else begin
      phase <= phase + 2'd1;
      tokens <= next[3:0] > 4'd12 ? 4'd12 : next[3:0];
    end
  end
endmodule
