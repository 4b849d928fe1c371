module bus_timeout (
    input  logic clk,
    input  logic rst,
    input  logic start,
    input  logic ack,
    output logic req,
    output logic done,
    output logic expired
);
  logic [1:0] age;

  always_ff @(posedge clk) begin
    done <= !rst && req && ack;
    expired <= !rst && req && !ack && age == 2'd3;
    age <= req ? age + 2'd1 : 2'd0;
    if (rst) req <= 1'b0;
    else if (!req) req <= start;
    else if (ack || age == 2'd3) req <= 1'b0;
  end
endmodule
