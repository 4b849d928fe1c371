module tb;
  logic [31:0] word;
  logic [1:0] offset;
  logic half;
  logic is_signed;
  logic [31:0] value, want_value;
  longint range, number;

  load_extend dut (.*);

  initial begin
    repeat (5000) begin
      word = $urandom;
      {offset, half, is_signed} = 4'($urandom);
      #1;
      range = half ? 65536 : 256;
      number = longint'(word);
      repeat (half ? int'(offset) / 2 : int'(offset)) number /= range;
      number %= range;
      if (is_signed && 2 * number >= range) number -= range;
      want_value = 32'(number);
      if (value !== want_value)
        $fatal(1, "word='h%h offset='h%h half=%b is_signed=%b: value is 'h%h, expected 'h%h",
               word, offset, half, is_signed, value, want_value);
    end
    $finish;
  end
endmodule
