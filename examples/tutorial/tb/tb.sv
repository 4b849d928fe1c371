module tb;
  logic a, b, sum, carry;

  half_adder dut (.*);

  initial begin
    for (int n = 0; n < 4; n++) begin
      {a, b} = 2'(n);
      #1;
      if ({carry, sum} !== 2'(a) + 2'(b)) $fatal(1, "%b + %b gave carry=%b sum=%b", a, b, carry, sum);
    end
    $finish;
  end
endmodule
