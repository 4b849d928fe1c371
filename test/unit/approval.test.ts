import * as fs from "node:fs";
import { join } from "node:path";
import { beforeEach, describe, expect, test } from "vitest";
import { findWaiting } from "../../src/host/lab/approval/approve.ts";
import { requireApproved } from "../../src/host/lab/approval/review.ts";
import { readEntries } from "../../src/host/lab/journal/segments.ts";
import { openLab } from "../../src/host/provision/lab-file/lab-file.ts";
import { readApprovedLock } from "../../src/host/provision/lock/lock-file.ts";
import { updateLock } from "../../src/host/provision/lock/update-lock.ts";
import { readTask } from "../../src/host/work/check/read-task.ts";
import { airlab } from "../support/cli.ts";
import { folderWith, labFolder, read } from "../support/folders.ts";
import { jobOnNewHome, mount } from "../support/own-home.ts";

const SERVER = "server:\n  url: http://127.0.0.1:9\n  models: [coder]\n";
let job = null;
beforeEach(() => {
  job = jobOnNewHome();
});

const labIn = (folder) => openLab(join(folder, "lab.yaml"));
const use = async (folder) => requireApproved(job, await labIn(folder));
const waiting = async (folder) => findWaiting(job, await labIn(folder), folder);
const edit = (folder, name, change) => fs.writeFileSync(join(folder, name), change(read(folder, name)));
const adding = (lines) => (text) => text + lines;

async function mountedLab(edits) {
  const folder = labFolder(edits);
  await mount(job, folder, await labIn(folder));
  return folder;
}

describe("in a folder that a lab has mounted", () => {
  const denying = { "lab.yaml": adding('permissions:\n  bash:\n    "*": allow\n    "rm *": deny\n') };

  test.each([
    ["lab.yaml", adding(SERVER), "go to the model server at http://127.0.0.1:9/v1 (coder)"],
    ["lab.yaml", adding("device: nvidia\n"), "GPUs"],
    ["lab.yaml", adding("clients: other/image:1\n"), "other/image:1 runs with this machine's network"],
    ["lab.yaml", adding("git: writable\n"), "Git's hooks"],
    [
      "lab.yaml",
      adding("tools:\n  t: { from: /absent, smoke: t, build: make }\n"),
      'tool t from /absent, with build "make"',
    ],
    ["lab.yaml", adding("libraries:\n  l: { from: /absent, files: a.sv }\n"), "library l from /absent"],
    ["lab.yaml", adding("sukimasim: /absent\n"), "sukimasim from /absent"],
    ["lab.yaml", adding("lsp:\n  s: { command: run me }\n"), 'server s runs ["run","me"]'],
    ["lab.yaml", (text) => text.replace("npm: []", "npm: [a-secret]"), "npm package a-secret"],
    ["lab.yaml", (text) => text.replace("opencode: 1.19.5", "opencode: 1.2"), "opencode is fetched as version 1.2"],
    ["lab.yaml", (text) => text.replace('    "rm *": deny\n', ""), 'no longer denied bash for "rm *"'],
    ["lab.yaml", (text) => text.replace(/( +"\*": allow\n)(.*\n)/, "$2$1"), "allowed bash."],
    ["lab.lock.json", (text) => text.replace(/"name":"ripgrep"/, '"name":"other"'), "the package other"],
    ["lab.lock.json", (text) => text.replace(/(?<="hash":"sha256:)\w{8}/, "00000000"), "hash 00000000"],
    ["compose.yaml", adding("      - /etc:/host\n"), "workbench container can read and write /etc, as /host"],
    ["compose.yaml", adding("    devices: [/dev/sda]\n"), "the device /dev/sda"],
    ["compose.yaml", adding("    environment: { A: $SECRET }\n"), '{"A":"$SECRET"}'],
    ["compose.yaml", (text) => text.replace("  cap_drop: [ALL]\n", ""), "cap_drop: []"],
    [
      "compose.yaml",
      (text) => text.replace("[*resolver, *hosts]", "[*hosts]"),
      "read-only mount over /etc/resolv.conf",
    ],
  ])("a change to %s waits until it is approved: %#", async (name, change, words) => {
    const folder = await mountedLab(denying);
    await use(folder);
    edit(folder, name, change);
    await expect(use(folder)).rejects.toMatchObject({
      exitCode: 2,
      message: expect.stringContaining(words),
      remedy: expect.stringContaining("airlab approve"),
    });
    await (await waiting(folder)).accept();
    await use(folder);
    expect(await readEntries(job.home)).toMatchObject([{ kind: "approval" }]);
    expect((await readEntries(job.home))[0].changes.join()).toContain(words);
  });

  test("what does not widen needs no approval, and what was taken out needs one to come back", async () => {
    const folder = await mountedLab({ "lab.yaml": adding(SERVER) });
    const before = read(folder, "lab.yaml");
    edit(folder, "lab.yaml", () => "\ufeffcontext: 4096\r\n\r\npermissions:\r\n  edit: deny\r\n");
    await use(folder);
    edit(folder, "lab.yaml", () => `${before}permissions:\n  edit: deny\n`);
    await expect(use(folder)).rejects.toThrow("model server");
  });

  test("a lab file that appears is held to the built-in one, however it is reached", async () => {
    const [project, elsewhere] = [folderWith({ "deep/er/x": "" }), labFolder({ "lab.yaml": adding(SERVER) })];
    await mount(job, project);
    fs.cpSync(labFolder(), project, { recursive: true });
    await use(project);
    await use(elsewhere);

    fs.writeFileSync(join(project, "deep/er/lab.yaml"), SERVER);
    fs.symlinkSync(join(elsewhere, "lab.yaml"), join(project, "deep/lab.yaml"));
    fs.symlinkSync(elsewhere, join(project, "away"));
    fs.symlinkSync(join(project, "deep/er"), join(elsewhere, "back"));
    for (const folder of [...["deep/er", "deep", "away"].map((name) => join(project, name)), join(elsewhere, "back")])
      await expect(use(folder), folder).rejects.toThrow("model server");

    const renamed = join(folderWith(), "設計 2");
    fs.renameSync(project, renamed);
    await expect(use(join(renamed, "deep/er"))).rejects.toThrow("model server");
  });

  test("a value in .env, and a link on the way to a mount, count as changes", async () => {
    const folder = labFolder({ "compose.yaml": adding("      - $PDK:/pdk:ro\n      - ./ip:/ip:ro\n") });
    fs.writeFileSync(join(folder, ".env"), "PDK=/opt\nOTHER=1\n");
    await mount(job, folder, await labIn(folder));
    edit(folder, ".env", () => "PDK=/opt\nOTHER=2\n");
    await use(folder);
    edit(folder, ".env", () => "PDK=/root\n");
    fs.symlinkSync("/var", join(folder, "ip"));
    expect((await waiting(folder)).changes).toEqual([
      expect.stringContaining("read /var,"),
      expect.stringContaining('PDK="/root"'),
    ]);
  });

  test("a lock that changes after the review is refused when it is read", async () => {
    const folder = await mountedLab();
    const lab = await use(folder);
    edit(folder, "lab.lock.json", (text) => text.replace('"name":"ripgrep"', '"name":"other"'));
    await expect(readApprovedLock(lab)).rejects.toThrow("the package other");
  });

  test("a tool's source waits for approval, even if lab.yaml lies elsewhere; the lock that airlab writes does not", async () => {
    const project = folderWith({ "tool/run": "one" });
    const folder = labFolder({ "lab.yaml": adding(`tools:\n  t: { from: ${project}/tool, smoke: t }\n`) });
    const lock = async () => updateLock(job, {}, await use(folder));
    await lock();
    await mount(job, project);
    await lock();
    const reviewed = await use(folder);
    fs.rmSync(join(project, "tool"), { recursive: true });
    fs.symlinkSync(folderWith({ key: "secret" }), join(project, "tool"));
    await expect(lock()).rejects.toThrow(/now holds, as the tool t/);
    await expect(updateLock(job, {}, reviewed)).rejects.toThrow(/now holds, as the tool t/);
    await (await waiting(folder)).accept();
    await lock();
    await mount(job, folder, await use(folder));
    expect((await waiting(folder)).changes).toEqual([]);
  });

  test("every command that uses the lab refuses, and approve asks", async () => {
    const cwd = await mountedLab();
    edit(cwd, "lab.yaml", adding(SERVER));
    const run = (args, input) => airlab(args.split(" "), { cwd, input, env: { AIRLAB_HOME: job.home.root } });
    const commands = [
      "lock",
      "fetch",
      "build",
      "setup",
      "up",
      "exec true",
      "env",
      "relay",
      "audit",
      "bundle x",
      "model add x",
    ];
    for (const result of await Promise.all(commands.map((args) => run(args))))
      expect(result).toMatchObject({
        exitCode: 2,
        stderr: expect.stringMatching(/127.0.0.1:9[\s\S]*`airlab approve`/),
      });
    expect((await run("status --json")).json.waiting).toEqual([expect.stringContaining("127.0.0.1:9")]);
    for (const input of ["", "no\n"]) expect((await run("approve", input)).exitCode).toBe(1);
    expect((await run("approve --json", "Y\r\n")).json).toEqual({ approved: true, changes: [expect.any(String)] });
    expect((await run("lock")).exitCode).toBe(0);
  });
});

test("a file that no lab could write needs no approval, and leaves no record", async () => {
  await mount(job, folderWith());
  await use(labFolder({ "lab.yaml": adding(SERVER), "compose.yaml": adding("      - /opt:/opt2\n") }));
  expect(fs.readdirSync(job.home.approved)).toEqual(["mounted"]);
});

describe("a task that a lab could write", () => {
  const TASK = "top: tb\ndesign: [dut.sv]\ntestbench: [tb.sv]\n";
  const FILES = {
    "work/task.yaml": TASK,
    "work/dut.sv": "",
    "work/tb.sv": "",
    "other/s.sv": "",
    "other/s.svh": "",
    "other/s.hex": "",
  };
  const write = (name, text) => (work) => fs.writeFileSync(join(work, name), text);
  const link = (name, target) => (work) => {
    fs.rmSync(join(work, name), { force: true });
    fs.symlinkSync(target, join(work, name));
  };

  test.each([
    ["a source", [write("task.yaml", TASK.replace("dut.sv", "../other/s.sv"))]],
    ["an editable file", [write("task.yaml", `${TASK}edit: [../other/s.sv]`)]],
    ["a data folder", [write("task.yaml", `${TASK}data: [../other]`)]],
    ["an include folder", [write("task.yaml", `${TASK}include: [../other]`)]],
    ["a plusarg", [write("task.yaml", `${TASK}plusargs: [+f=../other/s.hex]`)]],
    ["a file list", [write("task.yaml", TASK.replace("dut.sv", "a.f")), write("a.f", "../other/s.sv")]],
    ["an include", [write("dut.sv", '`include "../other/s.svh"')]],
    ["a string", [write("tb.sv", '$readmemh("../other/s.hex", m);')]],
    ["-y", [write("task.yaml", TASK.replace("dut.sv", "x.f")), write("x.f", "-y ../other"), write("tb.sv", "s u();")]],
    ["a C include", [write("task.yaml", TASK.replace("dut.sv", "m.c")), write("m.c", '#include "../other/s.hex"')]],
    ["a link", [link("dut.sv", "../other/s.sv")]],
    ["a linked header", [link("h.svh", "../other/s.hex")]],
    ["a linked folder", [link("v", "../other"), write("tb.sv", '$sformatf("v/%s.hex", n)')]],
    ["AGENTS.md", [link("AGENTS.md", "../other/s.hex")]],
  ])("brings in nothing from outside until that is approved: %s", async (_, changes) => {
    const root = folderWith(FILES);
    const work = join(root, "work");
    for (const change of changes) change(work);
    const open = () => readTask(job, [work], { forAgent: true });
    await open();
    // Another customer's project is no less outside for having had a lab of its own.
    for (const folder of [work, join(root, "other")]) await mount(job, folder);
    await expect(open()).rejects.toMatchObject({
      exitCode: 2,
      message: expect.stringContaining(join(root, "other/s.")),
    });
    const review = await findWaiting(job, await openLab(), work);
    expect(review.changes).toEqual([expect.stringContaining(`the files in ${root}/other,`)]);
    await review.accept();
    await open();
  });

  test("a variable of the caller goes into a value only once that is approved, but into a path at once", async () => {
    const work = join(folderWith(FILES), "work");
    await mount(job, work);
    const open = (list) => {
      write("task.yaml", TASK.replace("dut.sv", "x.f"))(work);
      write("x.f", list)(work);
      return readTask(job, [work]);
    };
    Object.assign(process.env, { AIRLAB_TEST_WORK: work, AIRLAB_TEST_TOKEN: "secret" });
    await open("$AIRLAB_TEST_WORK/dut.sv");
    const leaking = "dut.sv +define+A=$AIRLAB_TEST_TOKEN";
    await expect(open(leaking)).rejects.toThrow(/your variables:\n {2}\$AIRLAB_TEST_TOKEN$/);
    await (await findWaiting(job, await openLab(), work)).accept();
    expect((await open(leaking)).snapshot.task.defines).toEqual(["A=secret"]);
    await expect(open("dut.sv -GA=$AIRLAB_TEST_WORK")).rejects.toThrow(/AIRLAB_TEST_WORK/);
  });

  test("approval covers no subfolder, no other file above the workspace, and nothing that was taken out again", async () => {
    const root = folderWith({ ...FILES, "a.sv": "", "b.sv": "", "other/deep/d.sv": "" });
    const work = join(root, "work");
    const open = (files) => {
      write("task.yaml", TASK.replace("dut.sv", files))(work);
      return readTask(job, [work]);
    };
    await mount(job, work);
    await expect(open("../a.sv, ../other/s.sv")).rejects.toThrow("from elsewhere");
    await (await findWaiting(job, await openLab(), work)).accept();
    await open("../a.sv, ../other/s.svh");
    for (const file of ["../b.sv", "../other/deep/d.sv"]) await expect(open(file)).rejects.toThrow(file.slice(2));

    write("task.yaml", TASK)(work);
    expect((await findWaiting(job, await openLab(), work)).changes).toEqual([]);
  });

  test("a task outside the workspace names what it likes, but the workspace's own files do not", async () => {
    const root = folderWith({
      ...FILES,
      "t/task.yaml": "top: tb\ndesign: [../work/a.f, ../other/s.sv]\ntestbench: tb.sv",
      "t/tb.sv": "",
    });
    const work = join(root, "work");
    await mount(job, work);
    const open = (list, design = "") => {
      for (const [name, text] of Object.entries({ "a.f": `dut.sv\n${list}`, "dut.sv": design }))
        write(name, text)(work);
      return readTask(job, [join(root, "t")]);
    };
    await open("../other/s.sv");
    await expect(open("", '`include "../other/s.svh"')).rejects.toThrow("s.svh");
    await expect(open("+incdir+../other")).rejects.toThrow("s.svh");
    await expect(open("+define+F=../other/s.hex")).rejects.toThrow("s.hex");
  });
});
