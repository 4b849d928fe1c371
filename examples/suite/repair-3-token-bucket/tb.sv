module tb;
  logic clk = 0;
  logic rst;
  logic request;
  logic [2:0] cost;
  logic grant, want_grant;
  logic [3:0] tokens, want_tokens;
  int earned, spent, reset_at;
  string earlier;

  token_bucket dut (.*);

  initial begin
    for (int cycle = 0; cycle < 6000; cycle++) begin
      rst = cycle < 2 || $urandom % 150 == 0;
      {request, cost} = 4'($urandom);
      #4;
      want_tokens = 4'(earned - spent);
      want_grant = request && spent + int'(cost) <= earned;
      if (cycle > 0) begin
        if (grant !== want_grant)
          $fatal(1, "cycle %0d, rst=%b request=%b cost='h%h: grant is %b, expected %b (%s)",
                 cycle, rst, request, cost, grant, want_grant, earlier);
        if (tokens !== want_tokens)
          $fatal(1, "cycle %0d, rst=%b request=%b cost='h%h: tokens is 'h%h, expected 'h%h (%s)",
                 cycle, rst, request, cost, tokens, want_tokens, earlier);
      end
      #1 clk = 1;
      earlier = $sformatf("the cycle before: rst=%b request=%b cost='h%h grant=%b tokens='h%h",
                          rst, request, cost, want_grant, want_tokens);
      if (rst) begin
        earned = 12;
        spent = 0;
        reset_at = cycle;
      end else begin
        if (want_grant) spent += int'(cost);
        if ((cycle - reset_at) % 3 == 0) repeat (5) if (earned - spent < 12) earned++;
      end
      #5 clk = 0;
      #1;
    end
    $finish;
  end
endmodule
