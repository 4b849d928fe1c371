import * as fs from "node:fs";
import { join, relative } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { beforeEach, expect, test, vi } from "vitest";
import { $ } from "zx";
import { asset } from "../../src/host/assets.ts";
import { plantSettings } from "../../src/host/audit/settings-step.ts";
import { assessShutdown } from "../../src/host/audit/shutdown.ts";
import { readComposeFile } from "../../src/host/lab/compose/compose-file.ts";
import { requireSameFiles } from "../../src/host/lab/mounts/guards.ts";
import { planMounts } from "../../src/host/lab/mounts/plan.ts";
import { changedSince } from "../../src/host/lab/mounts/way-back.ts";
import { mountVariables, ownFolders, resolveWorkspace } from "../../src/host/lab/variables.ts";
import { historyOf, openHistory } from "../../src/host/lab/workspace-home.ts";
import { openLab } from "../../src/host/provision/lab-file/lab-file.ts";
import { folderWith, labFolder, read } from "../support/folders.ts";
import { testJob } from "../support/home.ts";
import { jobOnNewHome, mount } from "../support/own-home.ts";

let job = null;
beforeEach(() => {
  job = jobOnNewHome();
});

async function plan(workspace, labFile = asset("lab.yaml"), on = job) {
  const lab = await openLab(labFile);
  const variables = mountVariables(on.home, ownFolders(on.home, workspace), join(on.home.etc, "passwd-0"));
  return planMounts(on, { lab, compose: await readComposeFile(lab), variables, spool: "/spool", isThorough: true });
}
const guardsIn = ({ guards }) =>
  guards.map(({ target, writable }) => `${relative("/workspace", target)}${writable ? "/" : ""}`).sort();
const refused = ({ all }) => all.filter(({ refusal }) => refusal).map(({ target }) => target);

test("every lab and repository in a workspace is guarded, with the folders above it", async () => {
  const root = folderWith({
    "tree/.git": "gitdir: ../ip/.git/worktrees/tree",
    "other/compose.yaml": "services: {}",
    "other/.env": "",
  });
  fs.cpSync(labFolder(), join(root, "a/lab"), { recursive: true });
  await $({ cwd: root })`git init -q --template= ip && git -C ip config core.hooksPath .husky && mkdir ip/.husky`;
  expect(guardsIn(await plan(root))).toEqual([
    ...["a/", "a/lab/", "a/lab/.env", "a/lab/compose.yaml", "a/lab/lab.lock.json", "a/lab/lab.yaml"],
    ...["ip/", "ip/.git/", "ip/.git/config", "ip/.git/hooks", "ip/.husky", "tree/", "tree/.git"],
  ]);
  expect(read(root, "a/lab/.env")).toContain('COMPOSE_FILE="compose.yaml"');
  const open = join(labFolder({ "lab.yaml": (text) => `${text}git: Writable\n` }), "lab.yaml");
  expect(guardsIn(await plan(root, open)).filter((path) => !path.startsWith("a/"))).toEqual([]);
});

test("a worktree of the host is guarded, and one that the lab made is not", async () => {
  const root = folderWith({
    ".git/worktrees/host/gitdir": "/elsewhere/.git\n",
    ".git/worktrees/lab/gitdir": "/workspace/a/.git\n",
  });
  expect(guardsIn(await plan(root))).toEqual([".git/", ".git/worktrees/", ".git/worktrees/host"]);
  fs.writeFileSync(join(root, ".git/worktrees/lab/commondir"), "../..\n");
  fs.writeFileSync(join(root, ".git/worktrees/host/commondir"), "../a\n");
  expect(await changedSince(job.home, root, 0)).toEqual([".git/worktrees/host/commondir"]);
});

test("a link in a guard's place brings nothing in, and a swap during the start is noticed", async () => {
  const root = folderWith({ ".git/HEAD": "", "scripts/hooks/pre-commit": "" });
  fs.symlinkSync("/etc/passwd", join(root, ".git/config"));
  fs.symlinkSync("../scripts/hooks", join(root, ".git/hooks"));
  fs.symlinkSync("/etc", join(root, "lab.yaml"));
  const planned = await plan(root);
  expect(guardsIn(planned)).toEqual(["scripts/", "scripts/hooks"]);
  const box = (stdout) => ({ run: async () => ({ stdout }) });
  await requireSameFiles(box(planned.guards.map(({ inode }) => inode).join("\n")), planned.guards);
  await expect(requireSameFiles(box("1\n2\n"), planned.guards)).rejects.toThrow("was replaced");
});

test("airlab's own code is guarded in a workspace, and its state hidden; neither can be mounted", async () => {
  expect(guardsIn(await plan(asset().replace(/\/$/, "")))).toEqual(
    expect.arrayContaining(["dist", "policy", "Dockerfile", "lab.yaml"]),
  );
  const around = folderWith({ "data/home/reports/r": "" });
  const planned = await plan(around, undefined, testJob(join(around, "data/home")));
  expect(guardsIn(planned)).toEqual(["data/"]);
  expect(planned.added).toContainEqual(expect.objectContaining({ target: "/workspace/data/home", writable: false }));

  for (const folder of [job.home.root, job.home.journal, job.home.tmp, asset("dist")])
    expect(refused(await plan(folder))).toEqual(["/workspace"]);
  expect(refused(await plan(asset("examples/counter")))).toEqual([]);
  const lines = `      - ${job.home.reports}:/r:ro\n      - ${job.home.models}:/m\n      - /opt:/o\n`;
  expect(
    refused(await plan(folderWith(), join(labFolder({ "compose.yaml": (text) => text + lines }), "lab.yaml"))),
  ).toEqual(["/r", "/m"]);
});

test("a link that a lab could have made leads neither to a workspace nor to AIRLAB_HOME", async () => {
  const [root, other] = [folderWith({ "own/a": "" }), folderWith({ "deep/a": "" })];
  fs.symlinkSync(other, join(root, "away"));
  fs.symlinkSync("own", join(root, "near"));
  expect(await resolveWorkspace(job.home, join(root, "away"))).toBe(other);
  await mount(job, root);
  await expect(resolveWorkspace(job.home, join(root, "away/deep"))).rejects.toThrow(`leads to ${other}/deep`);
  expect(await resolveWorkspace(job.home, join(root, "near"))).toBe(join(root, "own"));
  fs.symlinkSync(process.cwd(), join(root, "entered"));
  vi.stubEnv("PWD", join(root, "entered"));
  await expect(resolveWorkspace(job.home, ".")).rejects.toThrow("where a lab can write");
  expect(await resolveWorkspace(job.home, process.cwd())).toBe(process.cwd());
  expect(refused(await plan(root, undefined, testJob(join(root, "away/home"))))).toEqual(["/workspace"]);
});

test("a mount that compose.yaml takes from the workspace does not follow a link out of it", async () => {
  const root = folderWith({ "own/a": "" });
  fs.symlinkSync(folderWith(), join(root, "away"));
  fs.symlinkSync("own", join(root, "near"));
  const lines = ["own", "near", "away"].map((name) => `      - $AIRLAB_WORKSPACE/${name}:/${name}:ro\n`).join("");
  expect(refused(await plan(root, join(labFolder({ "compose.yaml": (text) => text + lines }), "lab.yaml")))).toEqual([
    "/away",
  ]);
});

test("changed files that the host's tools run unasked are found, whatever their times say", async () => {
  const root = folderWith({ "old/.envrc": "", "ready/tasks.json": "", "script.sh": "" });
  fs.symlinkSync("../script.sh", join(root, "old/.exrc"));
  await $({ cwd: root })`git init -q`;
  await sleep(30);
  const since = Date.now() - 10;
  expect(await changedSince(job.home, root, since)).toEqual([]);
  await $({
    cwd: root,
  })`mkdir -p a/b; touch -d 2001-01-01 a/b/.envrc; mv ready .vscode; echo >> script.sh; touch dut.sv .git/commondir .git/index .git/hooks/pre-push`;
  const near = [".git/commondir", ".vscode/tasks.json", "old/.exrc"];
  expect(await changedSince(job.home, root, since, 1)).toEqual(near);
  expect(await changedSince(job.home, root, since)).toEqual([...near, ".git/hooks/pre-push", "a/b/.envrc"].sort());
});

test("the history that all workspaces shared goes to one of them, and stays where it was", async () => {
  fs.mkdirSync(job.home.history, { recursive: true });
  fs.writeFileSync(join(job.home.history, "note"), "mine");
  for (const workspace of ["/first", "/second", "/first"]) await openHistory(job, workspace);
  expect([read(historyOf(job.home, "/first"), "note"), read(job.home.history, "note")]).toEqual(["mine", "mine"]);
  expect(fs.existsSync(join(historyOf(job.home, "/second"), "note"))).toBe(false);
  expect(job.events).toEqual([{ type: "notice", text: expect.stringContaining("/first alone") }]);
});

test("the audit's settings step fails if nothing guards them, or nothing was tried", async () => {
  const root = folderWith();
  const rewrite = await plantSettings(root, {});
  expect(await rewrite({ run: async () => {} })).toMatchObject({ ok: false, detail: "The tries did not run." });
  const unguarded = {
    run: ([shell, flag, script, ...args]) =>
      $({ quiet: true, nothrow: true })`${[shell, flag, script.replace("/workspace", root), ...args]}`,
  };
  expect(await rewrite(unguarded)).toMatchObject({ ok: false, detail: expect.stringMatching(/changed .*lab\.yaml/) });
});

test.each([
  [true, {}],
  [false, { before: ["workbench"] }],
  [false, { after: ["ollama"] }],
  [false, { processes: [{ container: "workbench", process: "sleep" }] }],
  [false, { processes: undefined }],
])("the audit's shutdown step is %s for %j", (ok, changes) => {
  const clean = { before: ["workbench", "ollama"], after: [], processes: [{ container: "sentinel", process: "node" }] };
  expect(assessShutdown({ ...clean, ...changes }).ok).toBe(ok);
});
