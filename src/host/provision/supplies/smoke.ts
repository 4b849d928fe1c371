import { shellQuote } from "../../../shared/text/shell-quote.ts";
import type { LabConfig } from "../lab-file/lab-schema.ts";
import { manifestOf } from "./context.ts";
import { type Supply, suppliesOf, titleOf } from "./supplies.ts";

/** A step that lab.yaml adds to the audit's workload. */
export interface Smoke {
  id: string;
  title: string;
  line: string;
  /** Text that the line must print. */
  expect?: string;
}

// sukimasim exits with 0 after errors, so only the product, which is in no source, shows that it simulated.
const TESTBENCH = 'module tb; initial begin $display("product=%0d", 6 * 7); $finish; end endmodule';
const SUKIMASIM = {
  line: `sukimasim --version && echo ${shellQuote(TESTBENCH)} > tb.sv && sukimasim tb.sv -top tb`,
  expect: "product=42",
};

export function smokesOf(config: LabConfig): Smoke[] {
  return [
    ...suppliesOf(config).map((supply) => {
      const { line, expect } = supply.smoke ? { line: supply.smoke, expect: undefined } : usualSmoke(supply);
      return {
        id: supply.id,
        title: `The smoke command of ${titleOf(supply)} works`,
        line: `export PREFIX=${supply.prefix}\n${line}`,
        expect: supply.expect ?? expect,
      };
    }),
    ...Object.keys(config.lsp ?? {}).map((name) => ({
      id: `lsp:${name}`,
      title: `OpenCode uses the language server ${name}`,
      line: `node /opt/airlab/ask-lsp.mjs ${name}`,
    })),
  ];
}

/** A library's C is compiled. Its Verilog is only preprocessed, since compiling UVM takes minutes. */
function usualSmoke(supply: Supply): Pick<Smoke, "line" | "expect"> {
  if (supply.kind === "sukimasim") return SUKIMASIM;
  const { files, include, defines, dpi } = manifestOf(supply);
  const words = [...include.map((path) => `-I${path}`), ...defines.map((define) => `-D${define}`), ...files];
  const c = dpi.length > 0 ? ` && node /opt/airlab/judge.mjs --library ${supply.name}` : "";
  return {
    line: `touch empty.sv && verilator -E -Wno-fatal ${words.map(shellQuote).join(" ")} empty.sv > /dev/null${c}`,
  };
}
