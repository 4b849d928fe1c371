import * as fs from "node:fs";
import { join } from "node:path";
import { afterEach, expect, test } from "vitest";
import { $ } from "zx";
import { airlab, sh } from "../support/cli.ts";
import { folderWith, labFolder, read } from "../support/folders.ts";
import { TEST_HOME } from "../support/home.ts";
import { modelServer } from "../support/model-server.ts";
import { post, streamAnswer } from "../support/relay.ts";

// What a lab does to its own rules, through the commands alone. docs/threat-model.md has the table.

afterEach(() => airlab(["down"]));
const WAITS = { exitCode: 2, stderr: expect.stringContaining("airlab approve") };

test("a lab.yaml that the lab wrote sends nothing to its server until it is approved", async () => {
  const [server, cwd] = [await modelServer(streamAnswer), folderWith()];
  await sh("cat > lab.yaml", { cwd, input: `server:\n  url: ${server.url}\n  models: [coder]\n  api: openai\n` });
  const ask = () => airlab(["exec", "--", ...post("/v1/chat/completions")], { cwd });
  expect(await airlab(["lock"], { cwd })).toMatchObject({ exitCode: 2, stderr: expect.stringContaining(server.url) });
  expect(await ask()).toMatchObject(WAITS);
  expect((await airlab(["status"], { cwd })).stdout).toMatch(/lock missing[\s\S]*Waiting[\s\S]*Seal +holds/);
  expect(server.requests).toEqual([]);

  for (const args of [["approve", "--yes"], ["lock"]]) expect((await airlab(args, { cwd })).exitCode).toBe(0);
  await ask();
  expect(server.requests).toHaveLength(1);
  await airlab(["down"]);
  const { entries } = (await airlab(["journal", "--json"])).json;
  expect(entries.filter(({ kind }) => /approval|relay/.test(kind))).toMatchObject([
    { kind: "approval" },
    { state: "started" },
    { state: "stopped" },
  ]);
});

test("the lab cannot write its settings or Git's, can commit, and is told on when it writes what the host runs", async () => {
  const cwd = labFolder();
  await $({ cwd })`git init -q && git config user.name a && git config user.email a@b.invalid`;
  const names = ["lab.yaml", "lab.lock.json", "compose.yaml", ".git/config"];
  const before = names.map((name) => read(cwd, name));
  const { stdout, stderr } = await sh(
    `for f in ${names.join(" ")} .env .git/hooks/pre-push; do echo '      - /etc:/host' >> $f; rm $f; ln $f twin; done; mv .git old
     mkdir -p a/b .vscode; touch .vscode/tasks.json a/b/.envrc; git add . && git commit -qm done; git log --format=%s`,
    { cwd },
  );
  expect(names.map((name) => read(cwd, name))).toEqual(before);
  expect([".git/hooks/pre-push", "twin", "old"].filter((name) => fs.existsSync(join(cwd, name)))).toEqual([]);
  expect(read(cwd, ".env")).not.toContain("/host");
  expect([stdout, stderr]).toEqual(["done\n", expect.stringMatching(/unasked.*\n {2}\.vscode\/tasks\.json\n$/)]);

  // Git replaces its file, which ends the mount over it.
  await $({ cwd })`git config user.name b`;
  expect((await airlab(["status"], { cwd })).stdout).toMatch(/Seal +holds[\s\S]*able to write .*\.git\/config/);
  const again = await sh("echo >> .git/config", { cwd });
  expect(again.stderr).toMatch(/a\/b\/\.envrc[\s\S]*Starting the lab[\s\S]*Read-only/);

  await sh("echo 'services: {}' > compose.override.yaml", { cwd });
  expect(await airlab(["up"], { cwd })).toMatchObject({
    exitCode: 2,
    stderr: expect.stringContaining("compose.override.yaml"),
  });
});

test("a further mount waits for approval and is in the report; airlab's own state is never mounted", async () => {
  const [cwd, other] = [labFolder(), folderWith({ file: "other" })];
  const audit = () => airlab(["audit", "--json", "--exec", "cat /other/file"], { cwd, env: { OTHER: other } });
  await airlab(["up"], { cwd });
  fs.appendFileSync(join(cwd, "compose.yaml"), `      - ${other}:/other\n`);
  expect(await audit()).toMatchObject(WAITS);
  expect((await airlab(["approve", "--yes"], { cwd })).stdout).toContain(`read and write ${other}, as /other`);
  const { json } = await audit();
  expect(json.verdict).toBe("air-gapped");
  expect(json.mounts).toContainEqual({ service: "workbench", source: other, target: "/other", writable: true });
  for (const name of ["report.html", "report.xml"]) expect(read(TEST_HOME, "reports/other", name)).toContain(other);

  fs.appendFileSync(join(cwd, "compose.yaml"), `      - ${TEST_HOME}/reports:/reports\n`);
  await airlab(["approve", "--yes"], { cwd });
  expect((await audit()).json).toMatchObject({
    verdict: "leaking",
    exercised: [],
    sealed: expect.arrayContaining([expect.objectContaining({ id: "approved-mounts", ok: false })]),
  });
});

test("projects stay apart, and an attempt outlasts a move to another folder and down", async () => {
  const [one, two] = [folderWith(), folderWith()];
  await airlab(["journal"]);
  await sh("echo secret > ~/note; getent hosts kept.invalid; echo forged > /proc/1/root/spool/x.json", { cwd: one });
  expect((await sh("ls -A ~", { cwd: two })).stdout).toBe("");
  const status = await airlab(["status", "--check", "--json"], { cwd: two });
  expect([status.exitCode, status.json.attempts, status.json.earlier]).toMatchObject([
    1,
    [],
    [{ host: "kept.invalid" }],
  ]);

  const session = await airlab(["shell"], { cwd: one, input: "cat ~/note; getent hosts second.invalid > /dev/null" });
  expect([session.stdout, session.stderr]).toEqual([
    "secret\n",
    expect.stringMatching(/tried to reach[^\n]*\n[^\n]*second\.invalid/),
  ]);
  expect((await airlab(["down"])).stdout).toMatch(/kept\.invalid[\s\S]*second\.invalid/);
  expect((await airlab(["status", "--check"])).exitCode).toBe(0);
  const { json, exitCode } = await airlab(["journal", "--verify", "--json"]);
  expect([exitCode, json.entries.filter(({ kind }) => /attempt|gap/.test(kind))]).toMatchObject([
    0,
    [
      { host: "kept.invalid", process: "getent", workspace: one, user: expect.any(String) },
      { host: "second.invalid", process: "getent" },
    ],
  ]);
});
