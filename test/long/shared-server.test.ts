import * as fs from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { $ } from "zx";
import { asset } from "../../src/host/assets.ts";
import { homeAt } from "../../src/host/home.ts";
import { assembleImages } from "../../src/host/provision/images/build.ts";
import { planBuild } from "../../src/host/provision/images/plan.ts";
import { writeBuildRecord } from "../../src/host/provision/images/record.ts";
import { openLab } from "../../src/host/provision/lab-file/lab-file.ts";
import { requireFreshLock } from "../../src/host/provision/lock/lock-file.ts";
import { makeTeam, sessionOf } from "../support/accounts.ts";
import { airlab, until } from "../support/cli.ts";
import { COUNTER } from "../support/counter-task.ts";
import { NOT_ROOT } from "../support/docker.ts";
import { read } from "../support/folders.ts";
import { testGguf } from "../support/models.ts";
import { testSite } from "../support/site.ts";
import { startSlurm } from "../support/slurm.ts";

const SAYS = "All is shared.";
const CHAT = `node -e 'fetch("http://127.0.0.1:11434/v1/chat/completions", { method: "POST", body: JSON.stringify({ model: "tiny:latest", messages: [{ role: "user", content: "Hello" }] }) }).then((reply) => reply.text()).then(console.log)'`;
const SIMULATE = (name) =>
  `mkdir ${name} && echo 'module tb; initial $display("%0d", 6 * 7); endmodule' > ${name}/tb.v && iverilog -o ${name}/tb ${name}/tb.v && vvp ${name}/tb`;

// Each test needs those before it, so this file runs whole.
describe.skipIf(NOT_ROOT)("a server that a team shares (needs root, to make accounts)", () => {
  const root = NOT_ROOT ? "" : fs.mkdtempSync("/tmp/airlab-server-");
  const at = (...path) => join(root, ...path);
  const [prefix, chip] = [at("opt 共有"), at("proj/chip")];
  const [command, system] = [join(prefix, "bin/airlab"), join(prefix, "lib/airlab")];
  const administrator = { uid: 0, gid: 0, home: at("root") };
  const admin = sessionOf(administrator, command, { umask: "077" });
  const versions = [];
  let team = null;
  let [ann, bob, cho] = [];

  async function json(session, args, cwd) {
    const result = await session.run(["--json", ...args], cwd);
    expect(result.exitCode, `${result.stderr}\n${result.stdout}`).toBe(0);
    return result.json;
  }

  /** Bundles the lab with one more denied command, which changes the images' top layers. */
  async function bundle(name, ...flags) {
    const file = at("lab/lab.yaml");
    fs.appendFileSync(file, `    "${name} *": deny\n`);
    expect((await airlab(["lock", "--lab", file])).exitCode).toBe(0);
    const [{ job, site }, lab] = [await testSite(), await openLab(file)];
    const plan = await planBuild(job.home, lab, await requireFreshLock(lab));
    await writeBuildRecord(job.home, await assembleImages(job, site.engine, plan, true));
    const signed = ["--sign", at("key"), "--policy", at("policy.yaml"), "--allow-unaudited"];
    const made = await airlab(["bundle", at(name), "--lab", file, ...signed, "--json", ...flags]);
    expect(made.exitCode, made.stderr).toBe(0);
    versions.push(made.json.version);
  }
  async function runsVersion(session, cwd) {
    const { exitCode, stdout, stderr } = await session.inLab("cat /etc/airlab/lab.json", cwd);
    expect(exitCode, stderr).toBe(0);
    return stdout.match(/ \*"/g).length;
  }

  beforeAll(async () => {
    fs.chmodSync(root, 0o755);
    fs.mkdirSync(administrator.home);
    team = await makeTeam(root, ["ann", "bob", "cho", "model"]);
    ann = sessionOf(team.users.ann, command, { umask: "002" });
    bob = sessionOf(team.users.bob, command, { umask: "007" });
    cho = sessionOf(team.users.cho, command, { umask: "077" });
    await $`install -d -m 2770 -g ${team.gid} ${at("proj")} ${chip} ${at("proj/ip")} ${at("proj/other")}`;
  });
  afterAll(async () => {
    if (fs.existsSync(command)) await admin.run(["uninstall", "--force"]);
    await team?.remove();
    fs.rmSync(root, { recursive: true, force: true });
  });

  test("the administrator installs once, whatever their umask", async () => {
    fs.writeFileSync(at("tiny.gguf"), await testGguf({ says: SAYS }));
    fs.writeFileSync(at("policy.yaml"), `mounts: [${at("proj")}]\n`);
    for (const args of [
      ["init", at("lab")],
      ["keygen", at("key")],
      ["model", "add", at("tiny.gguf"), "--lab", at("lab/lab.yaml")],
    ])
      expect(await airlab(args)).toMatchObject({ exitCode: 0 });
    fs.appendFileSync(at("lab/lab.yaml"), "permissions:\n  bash:\n");
    await bundle("first");

    const line = `sh ${at("first/install.sh")} --trust ${at("key.pub")} --json --system`;
    const { exitCode, stderr } = await admin.onHost(`chmod 700 . && mkdir -m 777 open && ${line} open/opt`);
    expect([exitCode, stderr]).toEqual([
      3,
      expect.stringMatching(/not everyone may.*Others than you and root can change/s),
    ]);
    const installed = await admin.onHost(`${line} '${prefix}'`);
    expect(installed.exitCode, `${installed.stderr}\n${installed.stdout}`).toBe(0);
    expect(installed.json).toMatchObject({ verdict: "air-gapped", isCurrent: true, command, system });
    expect((await ann.onHost(`find '${prefix}' ! -type l '(' -writable -o -perm /6000 ')'`)).stdout).toBe("");
  });

  test("three users work at once in the group's folder, and each audit says air-gapped", async () => {
    const named = Object.entries({ ann, bob, cho });
    await Promise.all(
      named.map(async ([name, user]) => {
        expect(await user.inLab(SIMULATE(name), chip)).toMatchObject({ exitCode: 0, stdout: "42\n" });
        const report = await json(user, ["audit"], chip);
        expect(report).toMatchObject({ verdict: "air-gapped", origin: { user: team.users[name].login } });
        expect(report.notes.join()).toContain(`${chip} is sealed too`);
      }),
    );
    const made = named.map(([name]) => fs.statSync(join(chip, name, "tb.v")));
    expect(made.map(({ uid, gid, mode }) => [uid, gid, (mode & 0o777).toString(8)])).toEqual(
      named.map(([name], index) => [team.users[name].uid, team.gid, ["664", "660", "600"][index]]),
    );
    const shared = "echo // bob >> ann/tb.v && ! cat cho/tb.v && git -C ann status --short";
    expect((await ann.inLab("git init -q ann", chip)).exitCode).toBe(0);
    expect(await bob.inLab(shared, chip)).toMatchObject({ exitCode: 0, stdout: expect.stringContaining("tb.v") });
    expect(await json(bob, ["doctor"], chip)).toMatchObject({ ok: true });

    for (const [name, text] of Object.entries(COUNTER)) fs.writeFileSync(join(chip, "bob", name), text);
    expect((await bob.run(["check", "bob", "--json"], chip)).json.verdict).toBe("fail");
    const bytes = Number.parseInt(await $`du -sx --block-size=1 ${team.users.bob.home}`, 10);
    expect(bytes).toBeLessThan(100e6);
  });

  test("a user's regression runs on Slurm from the install, with no image on the nodes' disks", async () => {
    const slurm = await startSlurm();
    onTestFinished(() => slurm.stop());
    const env = Object.entries({ ...slurm.env, PATH: `${slurm.bin}:/usr/bin:/bin` }).map((pair) => pair.join("="));
    const user = sessionOf(team.users.cho, command, { env, network: slurm.prefix });
    const task = join(chip, "cho/seeds");
    fs.cpSync(asset("test/fixtures/cases/projects/some_seeds_fail"), task, { recursive: true });
    const { json, exitCode, stderr } = await user.run(["regress", "--slurm", "--array", "3", "--json"], task);
    expect([exitCode, json.groups?.[0].count, json.runs?.length], stderr).toEqual([1, 3, 20]);
    expect(json.nodes.map(({ node, lost, errors }) => [node, lost, errors])).toEqual([
      ["n1", 0, []],
      ["n2", 0, []],
    ]);
    expect(fs.statSync(json.runs[0].log).uid).toBe(team.users.cho.uid);
    expect(Number.parseInt(await $`du -sx --block-size=1 ${slurm.disk}`, 10)).toBeLessThan(400e6);
  });

  test("none reaches another's lab, engine or journal, or changes the install", async () => {
    const { DOCKER_HOST } = await json(ann, ["env"], chip);
    const state = homeAt(join(team.users.ann.home, ".local/share/airlab"));
    await $`chmod 755 ${team.users.ann.home} ${join(state.root, "..")} ${join(state.root, "../..")}`;
    for (const path of [DOCKER_HOST.replace("unix://", ""), state.journal, state.workspaces]) {
      expect(fs.existsSync(path)).toBe(true);
      expect((await bob.onHost(`ls ${path}`)).stderr).toContain("Permission denied");
    }
    await ann.inLab("echo mine > ~/note; getent hosts ann.invalid", chip);
    expect((await bob.inLab("ls ~", chip)).stdout).not.toContain("note");
    expect((await ann.run(["status", "--check"], chip)).exitCode).toBe(1);
    expect((await json(bob, ["status", "--check"], chip)).labs).toHaveLength(1);
    const { entries } = await json(bob, ["journal", "--verify"]);
    expect([...new Set(entries.map(({ user }) => user))]).toEqual([team.users.bob.login]);

    for (const args of ["rollback", "prune", "uninstall", "model remove tiny", `install ${at("first")}`])
      expect((await bob.run(args.split(" "))).stderr).toContain("Only the administrator");
    expect((await bob.run(["build"])).stderr).toContain("neither fetches nor builds");
  });

  test("what one's lab asks for in the folder waits for another's approval, and for the policy", async () => {
    const other = at("proj/other");
    fs.writeFileSync(at("proj/ip/core.v"), "// core\n");
    await ann.inLab("ln -s ../ip ip && echo 'mounts: [../ip]' > lab.yaml", other);
    expect(await bob.inLab("true", other)).toMatchObject({
      exitCode: 2,
      stderr: expect.stringContaining(`The lab can read ${at("proj/ip")}.`),
    });
    await json(bob, ["approve", "--yes"], other);
    expect((await json(bob, ["lock"], other)).changes).toEqual([]);
    const reads = `cat ip/core.v ${at("proj/ip/core.v")} && ! touch ip/new`;
    expect(await bob.inLab(reads, other)).toMatchObject({ exitCode: 0, stdout: "// core\n// core\n" });

    fs.writeFileSync(join(other, "lab.yaml"), "mounts: [~/.ssh]\n");
    expect((await bob.run(["approve", "--yes"], other)).stderr).toContain("No approval overrides the policy");
    fs.writeFileSync(join(other, "lab.yaml"), "limits: { memory: 1GB }\n");
    const limited = await bob.inLab("true", other);
    expect(limited).toMatchObject({ exitCode: 0, stderr: expect.stringContaining("does not enforce") });
    expect((await json(bob, ["status"], other)).limits).toEqual({ memory: 2 ** 30, enforced: false });
    for (const user of [ann, bob]) expect((await json(user, ["down", "--workspace", other])).left).toEqual([chip]);
    fs.rmSync(join(other, "lab.yaml"));
  });

  test("they share one loaded model, from a lab that is itself sealed and audited", async () => {
    const unit = join(prefix, "lib/systemd/system/airlab-model.service");
    const checked = await $({ nothrow: true })`systemd-analyze verify --man=no ${unit}`;
    expect([checked.exitCode, checked.stderr.includes("airlab-model")]).toEqual([0, false]);
    const [, program, flags] = /^ExecStart="(.*)" (.*)/m.exec(read(unit));
    await $`install -d -o ${team.users.model.uid} ${at("run")}`;
    const service = sessionOf(team.users.model, program).start(flags.replaceAll("/run/airlab", at("run")).split(" "));
    onTestFinished(() => service.child.kill() && service.done);
    await until(() => service.seen.stderr.includes("Serving") || service.child.exitCode !== null);
    expect(JSON.parse(read(at("run/report/report.json"))).verdict, service.seen.stderr).toBe("air-gapped");

    const other = at("proj/other");
    fs.writeFileSync(
      join(other, "lab.yaml"),
      `server:\n  url: unix:${at("run/model.sock")}\n  models: [tiny:latest]\n`,
    );
    for (const user of [ann, bob]) await json(user, ["approve", "--yes"], other);
    for (const answer of await Promise.all([ann, bob].map((user) => user.inLab(CHAT, other))))
      expect(answer.stdout, answer.stderr).toContain(SAYS);
    const runners = await $`ps -e -o uid=,args=`.lines();
    const ours = Object.values(team.users).map(({ uid }) => uid);
    const loaded = runners.filter((line) => /ollama runner/.test(line)).map((line) => Number.parseInt(line, 10));
    expect(loaded.filter((uid) => ours.includes(uid))).toEqual([team.users.model.uid]);

    const node = `'${join(system, "installed/current/runtime/bin/node")}'`;
    const ask = (path) =>
      cho.onHost(
        `${node} -e 'http.request({ socketPath: "${at("run/model.sock")}", method: "POST", path: "${path}" }, (r) => console.log(r.resume().statusCode)).end("{}")'`,
      );
    for (const path of ["/api/pull", "/api/create", "/api/generate"]) expect((await ask(path)).stdout).toBe("403\n");
    for (const user of [ann, bob]) await json(user, ["down", "--workspace", other]);
    fs.rmSync(join(other, "lab.yaml"));

    const processes = await $`ps -u ${team.users.model.uid} -o pid=,args=`.lines();
    const pid = Number.parseInt(
      processes.find((line) => /ollama serve/.test(line)),
      10,
    );
    await $({ nothrow: true })`nsenter --target ${pid} --net --mount getent hosts model.invalid`;
    expect(await service.done).toMatchObject({ exitCode: 1, stderr: expect.stringContaining("model.invalid") });
    expect(fs.existsSync(at("run/model.sock"))).toBe(false);
    await sessionOf(team.users.model, program).run(["down"]);
  });

  test("updates, a rollback and a prune under running labs lose nothing", async () => {
    const line = "echo started; until [ -e go ]; do sleep 0.2; done; verilator --version && cat ~/note";
    const busy = ann.start(["exec", "--", "sh", "-c", line], chip);
    await until(() => busy.seen.stdout.includes("started"));
    await cho.run(["down"]);

    await bundle("second", "--since", at("first"));
    expect((await admin.onHost(`sh ${at("second/install.sh")} --system '${prefix}'`)).exitCode).toBe(0);
    expect(await runsVersion(bob, chip)).toBe(2);
    expect((await ann.inLab("true", chip)).stderr).toMatch(/older build .* in use/);
    expect((await ann.run(["status", "--json"], chip)).json.sealed.filter(({ ok }) => !ok)).toEqual([]);
    expect(await json(admin, ["rollback"])).toEqual({ version: versions[0], replaced: versions[1] });
    expect([await runsVersion(bob, chip), await runsVersion(cho, chip)]).toEqual([1, 1]);
    await json(admin, ["rollback"]);

    await bundle("third", "--since", at("second"));
    expect(await json(admin, ["install", at("third")])).toMatchObject({ version: versions[2], isCurrent: true });
    expect((await json(admin, ["prune"])).kept.toSorted()).toEqual(versions.toSorted());
    fs.writeFileSync(join(chip, "go"), "");
    expect(await busy.done).toMatchObject({ exitCode: 0, stdout: expect.stringMatching(/Verilator.*\nmine\n$/) });

    // The lab that `check` left up would hold the first version too.
    await bob.run(["down"]);
    for (const user of [ann, bob]) expect(await runsVersion(user, chip)).toBe(3);
    expect((await json(admin, ["prune"])).versions).toEqual([]);
    // As after a logout that ends every process, this user still has the containers of the first version.
    const processes = await $`ps -u ${team.users.cho.uid} -o pid=`.lines();
    await $({ nothrow: true, quiet: true })`kill -KILL ${processes.map(Number)}`;
    await until(() => !processes.some((pid) => fs.existsSync(`/proc/${Number(pid)}/exe`)));
    expect((await json(admin, ["prune"])).versions).toEqual([versions[0]]);
    expect(await runsVersion(cho, chip)).toBe(3);
    expect((await ann.inLab("cat ~/note", chip)).stdout).toBe("mine\n");
    expect((await cho.inLab(CHAT, chip)).stdout).toContain(SAYS);
  });

  test("uninstall waits for the users' labs, and keeps their work", async () => {
    for (const user of [ann, bob]) await user.run(["down"]);
    const refused = await admin.run(["uninstall"]);
    expect(refused).toMatchObject({ exitCode: 1, stderr: expect.stringContaining(`uid ${team.users.cho.uid}.`) });
    expect((await json(admin, ["uninstall", "--force"])).versions).toHaveLength(2);
    expect(fs.readdirSync(prefix)).toEqual([]);
    expect((await $`find ${team.users.ann.home} -name note -exec cat {} +`).stdout).toBe("mine\n");
    expect(read(chip, "ann/tb.v")).toContain("// bob");
  });
});
