import * as fs from "node:fs";
import { dirname, join } from "node:path";
import { afterAll, beforeAll, describe, expect, onTestFinished, test, vi } from "vitest";
import { $ } from "zx";
import { asset } from "../../src/host/assets.ts";
import { readRecords } from "../../src/host/lab/engine/records.ts";
import { assembleImages } from "../../src/host/provision/images/build.ts";
import { planBuild } from "../../src/host/provision/images/plan.ts";
import { writeBuildRecord } from "../../src/host/provision/images/record.ts";
import { openLab } from "../../src/host/provision/lab-file/lab-file.ts";
import { requireFreshLock } from "../../src/host/provision/lock/lock-file.ts";
import { readBase } from "../../src/host/transfer/bundle/since.ts";
import { holdImages } from "../../src/host/transfer/install/holds.ts";
import { thisMachine } from "../../src/host/transfer/install/this-machine.ts";
import { readInstalled } from "../../src/host/transfer/install/versions.ts";
import { listFiles } from "../../src/shared/system/files.ts";
import { hashOf } from "../../src/shared/system/hash.ts";
import { makeTeam } from "../support/accounts.ts";
import { airlab } from "../support/cli.ts";
import { NOT_ROOT, startDocker } from "../support/docker.ts";
import { labFolder } from "../support/folders.ts";
import { BUILT_HOME, TEST_HOME, testJob } from "../support/home.ts";
import { testSite } from "../support/site.ts";
import { debianTool } from "../support/tools.ts";

const UNUSED_UID = 47_123;
const DESIGN = "module tb; initial begin $display(\"sum %0d\", 8'd20 + 8'd22); $finish; end endmodule\n";
const sh = $({ nothrow: true, quiet: true });

let root = "";
let made = {};
const at = (...path) => join(root, ...path);

async function bundle(name, ...flags) {
  const run = await airlab(["bundle", at(name), "--sign", at("key"), "--json", ...flags]);
  expect(run.exitCode, run.stderr).toBe(0);
  return run.json;
}

/** A machine with an empty home and no uplink, that sees neither the checkout nor the store, and has only coreutils. */
function workstation(name, { uid = 0, gid = uid, groups = [], engine = "private", path = [] } = {}) {
  const home = at(name);
  fs.mkdirSync(home, { recursive: true });
  fs.chownSync(home, uid, gid);
  const hide = 'for _ in 1 2 3; do mount -t tmpfs none "$1" || exit; shift; done; exec "$@"';
  const user = uid === 0 ? [] : ["setpriv", `--reuid=${uid}`, `--regid=${gid}`, `--groups=${[gid, ...groups]}`];
  const env = [
    "env",
    "-i",
    `HOME=${home}`,
    `PATH=${[at("tools"), ...path].join(":")}`,
    `AIRLAB_LOCAL_DISK=${at("local")}`,
    `AIRLAB_ENGINE=${engine}`,
  ];
  const inside = [
    "unshare",
    "--net",
    "--mount",
    "sh",
    "-c",
    hide,
    "sh",
    asset(),
    TEST_HOME,
    BUILT_HOME,
    ...user,
    ...env,
  ];
  const run = (line) => sh({ cwd: home })`${inside} sh -c ${`[ ! -f .profile ] || . ./.profile; ${line}`} < /dev/null`;
  async function json(line) {
    const { exitCode, stdout, stderr } = await run(`${line} --json`);
    expect(exitCode, `${stderr}\n${stdout}`).toBe(0);
    return JSON.parse(stdout);
  }
  const down = () => run("for each in .local/share/airlab/installed/versions/*/bin/airlab; do $each down; done");
  return { home, state: join(home, ".local/share/airlab"), run, json, down };
}

async function installAndSimulate({ home, state, run, json }) {
  expect((await run("command -v node docker podman zstd ssh-keygen")).stdout).toBe("");
  const installed = await json(`sh ${at("stick/install.sh")} --trust ${at("key.pub")}`);
  expect(installed).toMatchObject({ verdict: "air-gapped", isCurrent: true, version: made.version });
  // On a network disk, the installer's empty folders stay until the next install.
  const tops = (await listFiles(join(state, "installed"))).map((path) => path.split("/")[0]);
  expect([...new Set(tops)]).toEqual(["current", "trusted.pub", "versions"]);
  await run("mkdir design");
  fs.writeFileSync(join(home, "design/tb.sv"), DESIGN);
  const simulated = await run("cd design && airlab exec -- sh -c 'iverilog -g2012 -o tb tb.sv && vvp tb'");
  expect(simulated.stdout, simulated.stderr).toContain("sum 42");
  return installed;
}

/** A folder of a group that is not the user's first, with a colleague's file in it. */
async function expectWorkInGroup({ run, json }, uid, gid, mode) {
  const folder = fs.mkdtempSync(at("group-"));
  await $`touch ${folder}/theirs && chown -R 1:${gid} ${folder} && chmod 660 ${folder}/theirs && chmod ${mode} ${folder}`;
  const wrote = await run(`cd ${folder} && umask 027 && airlab exec -- sh -c 'echo more >> theirs && touch new'`);
  expect(wrote.exitCode, wrote.stderr).toBe(0);
  expect(fs.statSync(join(folder, "new"))).toMatchObject({ uid, gid, mode: 0o100640 });
  const { checks } = await json(`cd ${folder} && airlab doctor`);
  expect(checks.find(({ id }) => id === "workspace").detail).toContain(`wrote a file in ${folder}`);
}

describe.skipIf(NOT_ROOT)("a bare workstation (needs root, for namespaces)", () => {
  beforeAll(async () => {
    root = fs.mkdtempSync("/tmp/airlab-bare-");
    fs.chmodSync(root, 0o755);
    fs.mkdirSync(at("tools"));
    await $`install -d -m 1777 ${at("local")}`;
    for (const name of "sh cat chmod cut dirname head mkdir readlink rm sha256sum tr uname".split(" ")) {
      fs.symlinkSync(`/usr/bin/${name}`, at("tools", name));
    }
    expect((await airlab(["keygen", at("key")])).exitCode).toBe(0);
    // Each install below ends in an audit of these images, so the builder is spared one.
    made = await bundle("stick", "--allow-unaudited", "--part-size", "100MB");
  });
  afterAll(() => fs.rmSync(root, { recursive: true, force: true }));

  test("the bundle is small, names no path of this machine, and lists licences", async () => {
    expect(made.imageBytes).toBeLessThan(400e6);
    expect((await airlab(["verify", at("stick"), "--trust", at("key.pub"), "--json"])).json.ok).toBe(true);
    const found = await sh`grep -rlF --exclude-dir=audit -e ${asset()} -e ${BUILT_HOME} -e ${root} ${at("stick")}`;
    expect([found.exitCode, found.stdout]).toEqual([1, ""]);
    const { components } = JSON.parse(fs.readFileSync(at("stick/sbom.cdx.json"), "utf8"));
    const licencesOf = (name) => JSON.stringify(components.find((each) => each.name === name).licenses);
    expect(["coreutils", "verilator", "podman", "commander"].map(licencesOf)).toEqual(
      [/GPL-3/, /GPL|Artistic/, /Apache-2.0/, /MIT/].map((pattern) => expect.stringMatching(pattern)),
    );
  });

  test("as root: it installs, takes a small update, rolls back and prunes", async () => {
    const machine = workstation("root");
    onTestFinished(machine.down);
    await installAndSimulate(machine);

    const file = join(
      labFolder({ "lab.yaml": (text) => `${text}permissions:\n  bash:\n    "git push *": deny\n` }),
      "lab.yaml",
    );
    expect((await airlab(["lock", "--lab", file])).exitCode).toBe(0);
    const [{ job, site }, lab] = [await testSite(), await openLab(file)];
    const plan = await planBuild(job.home, lab, await requireFreshLock(lab));
    await writeBuildRecord(job.home, await assembleImages(job, site.engine, plan, true));
    const refused = await airlab(["bundle", at("update"), "--lab", file]);
    expect(refused).toMatchObject({ exitCode: 1, stderr: expect.stringContaining("not had a full audit") });
    const update = await bundle("update", "--lab", file, "--since", at("stick/manifest.json"), "--allow-unaudited");
    expect(update.bytes).toBeLessThan(1e6);
    expect(fs.readFileSync(at("update/README.txt"), "utf8")).toContain("NOT AUDITED");

    const installed = await machine.json(`sh ${at("update/install.sh")}`);
    expect(installed).toMatchObject({ verdict: "air-gapped", version: update.version, replaced: made.version });
    const settings = async () => (await machine.run("cd design && airlab exec -- cat /etc/airlab/lab.json")).stdout;
    expect(await settings()).toContain("git push");
    expect((await machine.run(`airlab install ${at("stick")}`)).stderr).toContain("older than the installed one");
    expect((await machine.json("airlab prune")).images).toEqual([]);
    expect((await machine.json("airlab rollback")).version).toBe(made.version);
    expect(await settings()).toMatch(/^(?!.*git push).*"context"/);
    expect(fs.readFileSync(join(machine.home, "design/tb.sv"), "utf8")).toBe(DESIGN);
  });

  test("as an account with no line in /etc/passwd, who then uninstalls", async () => {
    const machine = workstation("user", { uid: UNUSED_UID });
    onTestFinished(machine.down);
    expect((await installAndSimulate(machine)).audit.engine).toMatch(/private Podman .* rootless/);

    await machine.run("cd design && airlab exec -- sh -c 'echo mine > ~/note'");
    expect((await machine.json("airlab uninstall")).removed).toEqual([join(machine.home, ".local/bin/airlab")]);
    expect((await $`find ${machine.home} -name note -exec cat {} +`).stdout).toBe("mine\n");
    expect(Number.parseInt(await $`du -sm ${machine.home}`, 10)).toBeLessThan(20);
  });

  test("as an account from useradd, with a range of ids, a home on a network disk, and a group", async () => {
    const { gid: team, users, remove } = await makeTeam(root, ["disk"]);
    onTestFinished(remove);
    const { uid, gid, login, home } = users.disk;
    expect(fs.readFileSync("/etc/subuid", "utf8")).toContain(login);
    // A FUSE disk stands in for NFS. It cannot hold an engine's layers either.
    const [bindfs, fuse] = await Promise.all(["bindfs", "libfuse2"].map(debianTool));
    const env = { LD_LIBRARY_PATH: ["lib", "usr/lib"].map((lib) => join(fuse, lib, "x86_64-linux-gnu")).join(":") };
    fs.mkdirSync(at("mounted"));
    await $({ env, shell: "/bin/sh", prefix: "" })`${bindfs}/usr/bin/bindfs ${home} ${at("mounted")}`;
    onTestFinished(() => $`umount --lazy ${at("mounted")}`);

    const account = { uid, gid };
    const before = workstation("mounted", account);
    onTestFinished(before.down);
    await installAndSimulate(before);
    expect(fs.readdirSync(join(before.state, "engine"))).toEqual(["tools"]);
    expect(fs.readdirSync(at("local"))).toEqual([expect.stringContaining(`airlab-${uid}-`)]);

    // The user joins the group while a lab is up, and has newuidmap from then on.
    const path = [join(await debianTool("uidmap"), "usr/bin")];
    const after = workstation("mounted", { ...account, groups: [team], path });
    await $`install -d -m 2770 -g ${team} ${at("joined")}`;
    const stale = await after.run(`cd ${at("joined")} && airlab doctor`);
    expect(stale).toMatchObject({ exitCode: 1, stdout: expect.stringMatching(/cannot write.*`airlab down`/s) });
    await after.run("airlab down");
    await before.run("airlab doctor");
    for (const mode of ["2770", "2775"]) await expectWorkInGroup(after, uid, team, mode);
    await after.json("airlab uninstall");
    expect(fs.readdirSync(at("local", fs.readdirSync(at("local"))[0]))).toEqual([]);
  });

  test("into Docker, which also reads the OCI archive, and keeps another home's images", async () => {
    const { address, engine, stop } = await startDocker();
    const socket = address.replace("unix://", "");
    await $`chgrp ${UNUSED_UID} ${socket} ${dirname(socket)} && chmod g+rx ${dirname(socket)}`;
    const machine = workstation("docker", { uid: UNUSED_UID, groups: [UNUSED_UID + 1], engine: address });
    onTestFinished(() => machine.down().finally(stop));
    expect((await installAndSimulate(machine)).audit.engine).toMatch(/^Docker/);
    await expectWorkInGroup(machine, UNUSED_UID, UNUSED_UID + 1, "2770");
    await machine.down();

    const { build } = await readBase(at("stick"));
    const job = testJob(machine.state);
    vi.stubEnv("AIRLAB_ENGINE", address);
    onTestFinished(() => void vi.unstubAllEnvs());
    const { hash } = build.images.sentinel.layers.at(-1);
    const chunks = [];
    for await (const chunk of thisMachine.readLayer(job, (await readInstalled(job.home)).current, hash))
      chunks.push(chunk);
    expect(hashOf(Buffer.concat(chunks))).toBe(hash);

    const other = testJob(at("other"));
    const ids = async () => (await engine.docker.listImages()).map(({ Id }) => Id).sort();
    const digests = Object.values(build.images).map(({ digest }) => digest);
    await holdImages(other.home, engine, build);
    await thisMachine.dropImages(job, new Set());
    expect(await ids()).toEqual(digests.sort());
    await thisMachine.dropImages(other, new Set());
    expect(await ids()).toEqual([]);

    await machine.json(`airlab export images.tar --from ${at("stick")}`);
    expect(await readRecords(await engine.docker.loadImage(join(machine.home, "images.tar")))).toBeUndefined();
    expect(await ids()).toEqual(digests);
  });
});
