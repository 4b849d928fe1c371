import { cpSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, beforeAll, expect, test } from "vitest";
import { asset } from "../../src/host/assets.ts";
import { airlab } from "../support/cli.ts";
import { folderWith, read } from "../support/folders.ts";

const cwd = mkdtempSync(join(tmpdir(), "airlab-python-"));
const run = (...args) => airlab(args, { cwd });
const LAB = "packages:\n  pip: [cocotb==1.9.2, fusesoc]\n  conda: [bitarray]\n  debian: [python3-serial]\n";

beforeAll(async () => {
  writeFileSync(join(cwd, "lab.yaml"), LAB);
  for (const step of ["lock", "fetch", "build"]) {
    const { exitCode, stderr } = await run(step);
    if (exitCode !== 0) throw new Error(stderr);
  }
});
afterAll(async () => {
  await run("down");
  rmSync(cwd, { recursive: true });
});

test("wheels are locked by hash, with no address", () => {
  const lock = read(cwd, "lab.lock.json");
  expect(JSON.parse(lock).wheels.packages).toContainEqual(
    expect.objectContaining({ name: "cocotb", version: "1.9.2", hash: expect.stringMatching(/^sha256:/) }),
  );
  expect(lock).not.toContain("://");
});

test("a package with no wheel is named, and the lock stays", async () => {
  const other = folderWith({ "lab.yaml": "packages: { pip: [cocotb==1.2.0] }" });
  expect(await airlab(["lock"], { cwd: other })).toMatchObject({
    exitCode: 2,
    stderr: expect.stringMatching(/cocotb.*wheel/),
  });
  expect(() => read(other, "lab.lock.json")).toThrow();
});

test("python3 has what pip, conda and Debian added, and git has the user's name", async () => {
  const home = folderWith({
    gitconfig: '[user]\nname = "山田 \\"T\\" $(id)"\nemail = t@example.invalid\n[core]\npager = secret\n',
  });
  const line =
    "python3 -c 'import cocotb, fusesoc, bitarray, serial; print(cocotb.__version__)'; git config --list --system";
  const { stdout } = await airlab(["exec", "--workspace", folderWith(), "--", "sh", "-c", line], {
    cwd,
    env: { GIT_CONFIG_GLOBAL: join(home, "gitconfig") },
  });
  expect(stdout).toBe('1.9.2\nuser.name=山田 "T" $(id)\nuser.email=t@example.invalid\n');
});

test("cocotb 1.9 gives its verdict on both simulators", async () => {
  const task = folderWith();
  cpSync(asset("test/fixtures/cases/projects/cocotb"), task, { recursive: true });
  const verdicts = async () => {
    const { json } = await run("check", task, "--json");
    return [...json.simulators.slice(0, 2).map(({ verdict }) => verdict), json.diagnostics[0]?.line];
  };
  expect(await verdicts()).toEqual(["pass", "pass", undefined]);
  writeFileSync(join(task, "dut.sv"), readFileSync(join(task, "dut.sv"), "utf8").replace("a + ", "a - "));
  expect(await verdicts()).toEqual(["fail", "fail", 10]);
});

test("FuseSoC reads a core, with its dependency, its parameters and its options", async () => {
  const core = (name, body) => `CAPI=2:\nname: ::${name}:1\n${body}`;
  const root = folderWith({
    "ip/inc.core": core(
      "inc",
      "filesets: { rtl: { files: [inc.v], file_type: verilogSource } }\ntargets: { default: { filesets: [rtl] } }",
    ),
    "ip/inc.v": "module inc(input [3:0] a, output [3:0] y); assign y = a + 1; endmodule",
    "top/top.core": core(
      "top",
      `filesets:
  rtl: { files: [h/w.vh: { is_include_file: true }], file_type: verilogSource, depend: [inc] }
  tb: { files: [tb.sv], file_type: systemVerilogSource }
parameters: { N: { datatype: int, paramtype: vlogparam } }
targets:
  default: { filesets: [rtl] }
  sim: { filesets: [rtl, tb], toplevel: tb, parameters: [N=5], tools: { icarus: { iverilog_options: [-DSIX=6] } } }`,
    ),
    "top/h/w.vh": "`define W 3",
    "top/tb.sv":
      '`include "w.vh"\nmodule tb #(N = 0); wire [`W:0] y; inc u(4\'(N), y); initial begin #1 if (y !== `SIX) $error; $finish; end endmodule',
  });
  const check = (more, target = "sim") => {
    writeFileSync(join(root, "top/task.yaml"), `top: tb\ndesign: top.core\ntestbench: top.core:${target}\n${more}`);
    return run("check", join(root, "top"), "--json");
  };
  expect((await check("")).json.error.remedy).toContain("`cores`");
  expect((await check("cores: ../ip", "absent")).json.error.message).toContain("no target 'absent'");
  expect((await check("cores: ../ip")).json.verdict).toBe("pass");
  expect(await check("cores: ../ip\nparameters: { N: 4 }")).toMatchObject({
    exitCode: 1,
    stderr: expect.not.stringContaining("FuseSoC"),
  });
});
