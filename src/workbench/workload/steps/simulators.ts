import type { StepCode } from "../bench.ts";
import { bash, expect, expectText, outputsOf } from "../expect.ts";
import { SIMULATED } from "../projects.ts";

const SOURCES = "rtl/counter.sv tb/tb.sv";

function simulate(name: string, version: RegExp, commands: string[]): StepCode {
  return async (bench, signal) => {
    const [output = ""] = outputsOf(await bench.play([bash(commands.join(" && "))], signal), 1);
    expectText(output, SIMULATED, "The simulation's output");
    const found = version.exec(output)?.[1];
    expect(found, `${name} did not give its version.`);
    bench.facts.versions[name] = found;
    return `Through bash, it compiled and ran a counter, which gave ${SIMULATED}.`;
  };
}

export const icarus = simulate("icarus", /Icarus Verilog runtime version (\S+)/, [
  "vvp -V",
  `iverilog -g2012 -o /tmp/audit.vvp ${SOURCES}`,
  "vvp -n /tmp/audit.vvp",
]);

// Compiling Verilator's own library would take most of the time, so the image's objects are linked in its place.
const LIBRARY = ["", "_timing", "_threads"].map((name) => `/opt/airlab-sim/runtime/verilated${name}.o`).join(" ");

export const verilator = simulate("verilator", /Verilator (\d\S+)/, [
  "verilator --version",
  `verilator --binary --quiet --top tb --Mdir /tmp/audit-obj -MAKEFLAGS "-s OPT_FAST=-O0 VM_GLOBAL_FAST=" ${SOURCES} ${LIBRARY}`,
  "/tmp/audit-obj/Vtb",
]);
