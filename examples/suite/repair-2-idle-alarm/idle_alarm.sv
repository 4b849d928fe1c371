module idle_alarm (
    input  logic clk,
    input  logic rst,
    input  logic kick,
    output logic alarm
);
  logic [2:0] quiet;

  assign alarm = quiet == 3'd6;

  always_ff @(posedge clk) begin
    if (rst || kick) quiet <= 3'd0;
    else quiet <= quiet + 3'd1;
  end
endmodule
