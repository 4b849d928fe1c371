import * as fs from "node:fs";
import { join } from "node:path";
import { afterEach, expect, onTestFinished, test } from "vitest";
import { $ } from "zx";
import { leaveOneLab } from "../../src/host/transfer/install/one-lab.ts";
import { airlab, sh, startAirlab, until } from "../support/cli.ts";
import { NOT_ROOT } from "../support/docker.ts";
import { folderWith } from "../support/folders.ts";
import { testJob } from "../support/home.ts";
import { modelServer } from "../support/model-server.ts";
import { ANSWER, labWithServer, post, streamAnswer } from "../support/relay.ts";

const WAITS = "echo started; until [ -e go ]; do sleep 0.1; done";
const json = async (args, cwd) => (await airlab(["--json", ...args], { cwd })).json;
const workspaces = async (cwd) => (await json(["status"], cwd)).labs.map(({ workspace }) => workspace);

afterEach(() => airlab(["down"]));

test("each project has a lab of its own, which status lists and down takes singly or all at once", async () => {
  const [a, b, elsewhere] = [folderWith({ "rtl/a": "" }), folderWith({ b: "" }, "設計 b-"), folderWith()];
  const busy = startAirlab(["exec", "--", "sh", "-c", WAITS], { cwd: a });
  await until(() => busy.seen.stdout.includes("started"));
  // The first call needs no retry, though Ollama has only just been started.
  const asks = `node -e 'fetch("http://127.0.0.1:11434/api/version").then((r) => r.text()).then(console.log)'`;
  const first = await airlab(["exec", "--workspace", b, "--", "sh", "-c", `${asks}; ls; getent hosts b.invalid >&2`]);
  expect(first.stdout).toMatch(/^\{"version":"[\d.]+"\}\nb\n$/);
  expect((await sh("pwd; ls", { cwd: join(a, "rtl") })).stdout).toBe("/workspace/rtl\na\n");
  expect(await sh("ls", { cwd: elsewhere })).toMatchObject({ stdout: "b\n", stderr: expect.stringContaining(b) });

  const status = await airlab(["status", "--check", "--json"], { cwd: a });
  expect(status.exitCode).toBe(1);
  expect(status.json).toMatchObject({ workspace: a, attempts: [], earlier: [{ host: "b.invalid" }] });
  expect(status.json.labs).toMatchObject([{ workspace: b, attempts: [{ host: "b.invalid" }] }, { workspace: a }]);
  expect((await airlab(["status"], { cwd: a })).stdout.match(/^Lab +up, on .*/gm)).toHaveLength(2);

  expect(await json(["down", "--workspace", elsewhere])).toMatchObject({ stopped: [], left: [b, a] });
  expect(await json(["down", "--workspace", b])).toMatchObject({ stopped: [b], left: [a] });
  fs.writeFileSync(join(a, "go"), "");
  expect((await busy.done).exitCode).toBe(0);
  await sh("true", { cwd: elsewhere });
  expect((await json(["down"])).stopped).toEqual([elsewhere, a]);
  expect(await workspaces(a)).toEqual([]);
});

test("a version that knows of only one lab is left with one, and no busy lab is stopped for it", async () => {
  const folders = [folderWith(), folderWith()];
  const runs = folders.map((cwd) => startAirlab(["exec", "--", "sh", "-c", WAITS], { cwd }));
  await until(() => runs.every(({ seen }) => seen.stdout.includes("started")));
  const goBack = () => leaveOneLab(testJob(), { version: "old", files: [] });
  await expect(goBack()).rejects.toThrow("2 are in use");
  fs.writeFileSync(join(folders[1], "go"), "");
  await runs[1].done;
  await goBack();
  expect(await workspaces()).toEqual([folders[0]]);
  fs.writeFileSync(join(folders[0], "go"), "");
  expect((await runs[0].done).exitCode).toBe(0);
});

test("an audit is of every lab that is up", async () => {
  const [a, b] = [folderWith(), folderWith()];
  for (const cwd of [a, b]) await sh("true", { cwd });
  await $`${process.execPath} -e ${`net.createServer().listen("${a}/way.sock", () => process.kill(process.pid, 9))`}`.nothrow();
  const report = await json(["audit", "--exec", "true"], b);
  expect(report.verdict).toBe("leaking");
  expect(report.sealed.find(({ ok }) => !ok).detail).toContain(`up on ${a}`);
});

test("the prompts of each project go to its own server", async () => {
  const servers = [await modelServer(streamAnswer), await modelServer(streamAnswer)];
  const labs = [await labWithServer(servers[0].url), await labWithServer(servers[1].url)];
  const ask = async ({ run }) => (await run("exec", "--", ...post("/v1/chat/completions"))).stdout;
  for (const lab of [...labs, labs[0]]) expect(await ask(lab)).toContain(ANSWER);
  expect(servers.map(({ requests }) => requests.length)).toEqual([2, 1]);
  await labs[0].run("down", "--workspace", ".");
  expect(await ask(labs[1])).toContain(ANSWER);
  const { labs: left } = await json(["status"], labs[1].cwd);
  expect(left).toMatchObject([{ relay: { url: `${servers[1].url}/v1`, running: true } }]);
});

test("a link out of the project gets a note, and leads somewhere once its folder is approved; limits hold", async () => {
  const root = folderWith({ "ip/core.v": "core\n", "pdk 1/cells.v": "cells\n", "chip/own.v": "" }, "チーム-");
  const cwd = join(root, "chip");
  for (const [name, to] of Object.entries({ ip: "../ip", pdk: join(root, "pdk 1"), inner: "own.v", gone: "/absent" }))
    fs.symlinkSync(to, join(cwd, name));
  const { stderr } = await sh("true", { cwd });
  expect(stderr).toContain("`mounts` in lab.yaml");
  expect(stderr.match(/\w+(?= -> )/g).sort()).toEqual(["ip", "pdk"]);

  const settings = `\ufeffmounts:\r\n  - ../ip/\r\n  - ${root}/pdk 1\r\n\r\nlimits:\r\n  memory: 300 mb\r\n  cpus: 0.5\r\n`;
  fs.writeFileSync(join(cwd, "lab.yaml"), settings);
  expect(await sh("true", { cwd })).toMatchObject({ exitCode: 2, stderr: expect.stringContaining(`read ${root}/ip.`) });
  await airlab(["approve", "--yes"], { cwd });
  const reads = await sh(`cat ip/core.v pdk/cells.v ${root}/ip/core.v && ! touch ip/new pdk/new`, { cwd });
  expect(reads).toMatchObject({ exitCode: 0, stdout: "core\ncells\ncore\n" });
  expect(reads.stderr).not.toContain("dangle");
  fs.mkdirSync(join(cwd, "rtl"));
  expect(await sh("cat ../ip/core.v", { cwd: join(cwd, "rtl") })).toMatchObject({ stdout: "core\n", stderr: "" });
  await airlab(["down"]);
  await airlab(["up", "--workspace", cwd]);
  expect((await sh("cat ip/core.v", { cwd: folderWith() })).stdout).toBe("core\n");

  const status = await json(["status"], cwd);
  expect(status.sealed.filter(({ ok }) => !ok)).toEqual([]);
  expect(status.mounts).toContainEqual({
    service: "workbench",
    source: `${root}/ip`,
    target: `${root}/ip`,
    writable: false,
  });
  // Whether the host can enforce them or not, airlab must say the same as the kernel does.
  const hog = await sh("node -e 'Buffer.alloc(600e6, 1)'", { cwd });
  expect(status.limits).toEqual({ memory: 300 * 2 ** 20, cpus: 0.5, enforced: hog.exitCode === 137 });
  expect(reads.stderr.includes("does not enforce")).toBe(hog.exitCode === 0);
});

test.skipIf(NOT_ROOT)(
  "a group's folder works as on the host, and doctor writes there (needs root, to set one up)",
  async () => {
    const cwd = folderWith({ "theirs.v": "" });
    await $`chown -R 0:4242 ${cwd} && chown 4243 ${cwd}/theirs.v && chmod 2770 ${cwd} && chmod 660 ${cwd}/theirs.v`;
    const prefix = ["sh", "-c", 'umask 007; exec "$@"', "sh"];
    expect(await sh("echo more >> theirs.v && touch new", { cwd, prefix })).toMatchObject({ exitCode: 0 });
    expect(fs.statSync(join(cwd, "new"))).toMatchObject({ uid: 0, gid: 4242, mode: 0o100660 });
    const written = async () => (await json(["doctor"], cwd)).checks.find(({ id }) => id === "workspace");
    expect(await written()).toMatchObject({ ok: true });
    expect(fs.readdirSync(cwd).sort()).toEqual(["new", "theirs.v"]);
    // Root still can, but the lab has none of root's capabilities.
    fs.chmodSync(cwd, 0o2550);
    expect(await written()).toMatchObject({ ok: false, detail: expect.stringContaining("Permission denied") });
  },
);

test.skipIf(NOT_ROOT)("a disk inside a listed folder is read-only too (needs root, to mount one)", async () => {
  const pdk = folderWith({ "a disk/hidden": "" });
  await $`mount -t tmpfs none ${pdk}/${"a disk"}`;
  onTestFinished(() => $`umount --lazy ${pdk}/${"a disk"}`);
  fs.writeFileSync(join(pdk, "a disk/cells"), "cells\n");
  const cwd = folderWith({ "lab.yaml": `mounts: [${pdk}]\n` });
  const tried = await sh(`cd '${pdk}/a disk' && cat cells && touch new`, { cwd });
  expect(tried).toMatchObject({ stdout: "cells\n", stderr: expect.stringContaining("Read-only file system") });
});
