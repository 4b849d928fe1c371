module fifo_flags (
    input  logic clk,
    input  logic rst,
    input  logic push,
    input  logic pop,
    input  logic [7:0] wdata,
    output logic [7:0] rdata,
    output logic empty,
    output logic full,
    output logic almost_full
);
  logic [7:0] mem[5];
  logic [2:0] head, tail, count;
  logic reads, writes;

  assign empty = count == 3'd0;
  assign full = count == 3'd5;
  assign almost_full = count == 3'd4;
  assign reads = pop && !empty;
  assign writes = push && !full;
  assign rdata = mem[head];

  always_ff @(posedge clk) begin
    if (rst) begin
      head <= 3'd0;
      tail <= 3'd0;
      count <= 3'd0;
    end else begin
      if (writes) begin
        mem[tail] <= wdata;
        tail <= tail == 3'd4 ? 3'd0 : tail + 3'd1;
      end
      if (reads) head <= head == 3'd4 ? 3'd0 : head + 3'd1;
      if (push != pop && (writes || reads)) count <= writes ? count + 3'd1 : count - 3'd1;
    end
  end
endmodule
