// Tiny suites, written for airlab, in the layouts of the public ones.

/** A word of each hidden file, which must never reach a model. */
export const SECRETS = ["secret_of_the_reference", "secret_of_the_testbench", "c0ffee"];

export const gate = (module, expression) =>
  `module ${module}(input a, input b, output y);\n  assign y = ${expression};\nendmodule\n`;

const comparingBench = (expected) => `\`timescale 1ns/1ns
module tb; // ${SECRETS[1]}
  reg a, b;
  wire want, got;
  integer wrong = 0, seen = 0;
  RefModule good(.a(a), .b(b), .y(want));
  TopModule tried(.a(a), .b(b), .y(got)); // ${SECRETS[1]}
  initial begin
    $dumpfile("wave.vcd");
    for (int i = 0; i < 4; i++) begin
      {a, b} = i[1:0];
      #1 seen++;
      if (got !== ${expected}) wrong++;
    end
    $finish;
  end
  final $display("Mismatches: %0d in %0d samples", wrong, seen);
endmodule
`;

/** The files of one problem in VerilogEval's layout. With another `expected`, its reference fails. */
export function verilogEval(name, operator, { dataset = "dataset_spec-to-rtl", expected = "want" } = {}) {
  return {
    [`${dataset}/${name}_prompt.txt`]: `Write TopModule, with inputs a and b, whose output y is a ${operator} b.\n`,
    [`${dataset}/${name}_ref.sv`]: gate("RefModule", `a ${operator} b /* ${SECRETS[0]} */`),
    [`${dataset}/${name}_test.sv`]: comparingBench(expected),
  };
}

/** The files of an exclusive or, in RTLLM's layout. */
export const rtllm = (folder) => ({
  [`${folder}/design_description.txt`]: "The output y is a ^ b, from inputs a and b.\n\nModule name:\n    differ\n",
  [`${folder}/verified_differ.v`]: gate("verified_differ", `a ^ b /* ${SECRETS[0]} */`),
  [`${folder}/makefile`]: "all:\n",
  [`${folder}/table.dat`]: `0 1 1 0 // ${SECRETS[2]}\n`,
  [`${folder}/testbench.v`]: `// module old_bench; "verified_differ.v" ${SECRETS[1]}
module differ_bench;
  reg a, b;
  reg answers [0:3];
  wire y;
  integer i, errors = 0;
  differ dut(.a(a), .b(b), .y(y));
  initial begin
    $readmemh("table.dat", answers);
    for (i = 0; i < 4; i = i + 1) begin
      {a, b} = i;
      #1 if (y !== answers[i]) errors = errors + 1;
    end
    if (errors == 0) $display("== Your Design Passed ==");
    else $display("== %0d failures ==", errors);
    $finish;
  end
endmodule
`,
});

export const under = (folder, files) =>
  Object.fromEntries(Object.entries(files).map(([name, text]) => [`${folder}/${name}`, text]));
