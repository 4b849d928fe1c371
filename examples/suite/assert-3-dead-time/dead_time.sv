module dead_time (
    input  logic clk,
    input  logic rst,
    input  logic drive,
    output logic high,
    output logic low
);
  logic last;
  logic [1:0] run;

  assign high = run == 2'd3 && last;
  assign low = run == 2'd3 && !last;

  always_ff @(posedge clk) begin
    last <= drive;
    if (rst) run <= 2'd0;
    else if (drive != last) run <= 2'd1;
    else if (run != 2'd3) run <= run + 2'd1;
  end
endmodule
