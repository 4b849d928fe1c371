import { rmSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { screen } from "../../../src/host/work/eval/screen.ts";
import { chooseTasks } from "../../../src/host/work/eval/suites/choose.ts";
import { stringsIn, topModuleOf, withTopNamed } from "../../../src/host/work/eval/suites/modules.ts";
import { openSuite } from "../../../src/host/work/eval/suites/open.ts";
import { requireOutOfSight } from "../../../src/host/work/eval/suites/sight.ts";
import { badInput } from "../../../src/shared/error.ts";
import { COUNTER, resultOf } from "../../support/counter-task.ts";
import { folderWith } from "../../support/folders.ts";
import { jobOnNewHome } from "../../support/own-home.ts";
import { gate, rtllm, SECRETS, under, verilogEval } from "../../support/suites.ts";

const open = (path, choice = { patterns: [] }) => openSuite(jobOnNewHome(), path, choice);
const namesIn = async (...args) => (await open(...args)).problems.map(({ name }) => name);
const refusal = (message) => ({ exitCode: 2, message: expect.stringMatching(message) });
const fromWindows = (files) =>
  Object.fromEntries(Object.entries(files).map(([name, text]) => [name, `\ufeff${text.replaceAll("\n", "\r\n")}`]));

describe("a folder of tasks", () => {
  test("is searched to any depth, in the order of names, and a link that loops does no harm", async () => {
    const folder = folderWith({
      ...under("b/課題 1", { ...fromWindows(COUNTER), "AGENTS.md": "Be brief." }),
      ...["a", ".git/c", "node_modules/d"].reduce((all, name) => Object.assign(all, under(name, COUNTER)), {}),
    });
    symlinkSync(folder, join(folder, "b/loop"));
    const { kind, problems } = await open(folder);
    expect([kind, ...problems.map(({ name }) => name)]).toEqual(["tasks", "a", "b/課題 1"]);
    expect(String(problems[1].instructions)).toBe("Be brief.");
    expect(await namesIn(join(folder, "a"))).toEqual(["a"]);
    expect(await namesIn(join(folder, "a/task.yaml"))).toEqual(["a"]);
  });

  test("names every task that cannot be read, unless it is not chosen", async () => {
    const folder = folderWith({ ...under("good", COUNTER), "x/task.yaml": "top: tb\n", "y/task.yaml": "[" });
    await expect(open(folder)).rejects.toMatchObject(refusal(/^2 of .*\nx: .*\ny: /s));
    expect(await namesIn(folder, { patterns: ["GOOD"] })).toEqual(["good"]);
  });

  test("leaves out a task with nothing to edit", async () => {
    const { problems, leftOut } = await open(
      folderWith({ ...COUNTER, "task.yaml": `${COUNTER["task.yaml"]}edit: []` }),
    );
    expect([problems, leftOut]).toMatchObject([[], [{ reason: expect.stringMatching(/change no file/) }]]);
  });

  test.each([
    [{ "notes.txt": "" }, ".", /holds no task/],
    [{}, "absent", /does not exist/],
    [{ ...COUNTER, "task.yml": "" }, ".", /two task files/],
    [{ "data/VerilogEval_Human.jsonl": "{}" }, ".", /is VerilogEval 1/],
    [{ "VerilogEval_Machine.jsonl": "{}" }, "VerilogEval_Machine.jsonl", /is VerilogEval 1/],
    [{ ...rtllm("a"), "a/testbench.v": "// module tb;" }, ".", /declares no module/],
    [{ ...rtllm("a"), "a/design_description.txt": " \n" }, ".", /prompt is empty/],
  ])("that is none is refused (%#)", async (files, path, message) => {
    await expect(open(join(folderWith(files), path))).rejects.toMatchObject(refusal(message));
  });
});

describe("VerilogEval", () => {
  const dataset = "dataset_code-complete-iccad2023";
  const FILES = { ...verilogEval("Prob1_and", "&"), ...verilogEval("Prob2_or", "|", { dataset }) };

  test("gives the model the prompt and an empty file, also from a copy made on Windows", async () => {
    const { kind, problems } = await open(folderWith(fromWindows(FILES), "評価 "));
    const [{ name, snapshot, hidden, reference }] = problems;
    expect([kind, name, problems.length]).toEqual(["verilog-eval", "Prob1_and", 1]);
    expect(snapshot.task.goal).toBe(FILES["dataset_spec-to-rtl/Prob1_and_prompt.txt"]);
    expect([...snapshot.files].filter(([file]) => !hidden.includes(file))).toEqual([["TopModule.sv", Buffer.from("")]]);
    expect(snapshot.task).toMatchObject({ edit: ["TopModule.sv"], testbench: hidden });
    expect(String(reference.design)).toMatch(/module TopModule.*a & b/s);
  });

  test("takes either dataset, and names a missing file", async () => {
    const folder = join(folderWith(FILES), dataset);
    expect(await namesIn(folder)).toEqual(["Prob2_or"]);
    rmSync(join(folder, "Prob2_or_ref.sv"));
    await expect(open(folder)).rejects.toMatchObject(refusal(/Prob2_or_ref.sv/));
  });

  test("may not lie where the lab's mounts show it, though ordinary tasks may", async () => {
    const folder = folderWith({ ...under("ve", FILES), ...under("own", COUNTER) });
    const suite = await open(join(folder, "ve"));
    symlinkSync(folder, join(folder, "link"));
    for (const mount of ["", "link", "ve/dataset_spec-to-rtl"])
      expect(() => requireOutOfSight(suite, [join(folder, mount)])).toThrow(/could read the suite's references/);
    expect(() => requireOutOfSight(suite, [join(folder, "own")])).not.toThrow();
    const own = await open(join(folder, "own"));
    expect(() => requireOutOfSight(own, [folder])).not.toThrow();
  });
});

describe("RTLLM", () => {
  test.each(["differ", "Logic gates/論理/differ"])("in %s hides the testbench and its data", async (name) => {
    const { kind, problems } = await open(folderWith(fromWindows(rtllm(name))));
    const [{ snapshot, hidden, reference }] = problems;
    expect([kind, problems[0].name, hidden]).toEqual(["rtllm", name, ["testbench.v", "table.dat"]]);
    expect(snapshot.task).toMatchObject({ top: "differ_bench", edit: ["differ.v"] });
    expect([...snapshot.files.values()].join()).not.toContain(SECRETS[0]);
    expect(String(reference.design)).toContain("module differ(");
  });

  test("leaves out a design with no reference", async () => {
    const { "a/verified_differ.v": _, ...files } = rtllm("a");
    expect((await open(folderWith(files))).leftOut).toEqual([
      { name: "a", reason: expect.stringMatching(/verified_/) },
    ]);
  });

  test("is judged on the first simulator that passes the reference, and left out if none does", async () => {
    const [problem] = (await open(folderWith(rtllm("a")))).problems;
    const passingOn =
      (name) =>
      async ({ task, files }) =>
        task.simulators[0] === name && files.get("differ.v").length > 0 ? resultOf("pass") : resultOf("fail", "off");
    for (const simulator of ["icarus", "verilator"])
      expect(await screen(problem, passingOn(simulator))).toEqual({ task: "a", simulator });
    expect((await screen(problem, passingOn("none"))).reason).toMatch(/fail on icarus \(off\); fail on verilator/);
  });
});

test("a task that the judge cannot take is named", async () => {
  const [problem] = (await open(folderWith(under("uart", COUNTER)))).problems;
  const judge = () => Promise.reject(badInput("No such library.", ""));
  await expect(screen(problem, judge)).rejects.toMatchObject(refusal(/^uart: No such library/));
});

test.each([
  [[], 2, "repair-1-a repair-2-b"],
  [["write", "1-A"], undefined, "repair-1-a write-2-c"],
  [["*-2-*"], 1, "repair-2-b"],
  [["r*2*c"], undefined, "write-2-c"],
])("--task %j --first %s chooses %s", (patterns, first, expected) => {
  const all = ["repair-1-a", "repair-2-b", "write-2-c"].map((name) => ({ name }));
  expect(chooseTasks(all, { patterns, first }).map(({ name }) => name)).toEqual(expected.split(" "));
  expect(() => chooseTasks(all, { patterns: [...patterns, "c*w"] })).toThrow(/No task matches "c\*w"/);
});

describe("reading modules", () => {
  const names = fc.uniqueArray(fc.stringMatching(/^m_[a-z0-9_]{0,6}$/), { minLength: 2, maxLength: 5 });

  test("the top is found in any place, whatever comments and strings say, and only it is renamed", () => {
    const property = fc.property(names, fc.nat(), ([top, ...parts], place) => {
      const modules = parts.map((name) => gate(name, `"${top} x();" /* module ${top}_x */`));
      const body = parts.map((name) => `${name} u_${name}();`).join("\n");
      modules.splice(place % (parts.length + 1), 0, `// module other\nmodule ${top};\n${body}\nendmodule : ${top}\n`);
      const source = Buffer.concat([Buffer.from([0x2f, 0x2f, 0x93, 0xfa, 10]), Buffer.from(modules.join(""))]);
      expect(topModuleOf(String(source))).toBe(top);
      const renamed = withTopNamed(source, "Wanted");
      expect(topModuleOf(String(renamed))).toBe("Wanted");
      expect(withTopNamed(renamed, top)).toEqual(source);
    });
    fc.assert(property, { seed: 1 });
  });

  test("any text gives only what it holds", () => {
    const pieces = fc.constantFrom("module ", "endmodule", "a ", '"', "\\", "//", "/*", "*/", "\n", ":", "日");
    const property = fc.property(fc.string({ unit: pieces, maxLength: 40 }), (text) =>
      [topModuleOf(text) ?? "", ...stringsIn(text)].every((found) => text.includes(found)),
    );
    fc.assert(property, { seed: 1, numRuns: 500 });
  });
});
