import {
  appendFileSync,
  cpSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { join } from "node:path";
import { asset } from "../../../src/host/assets.ts";
import { listFiles } from "../../../src/shared/system/files.ts";
import { call } from "../../../src/workbench/workload/expect.ts";
import { agentModel } from "../agent-model.ts";
import { airlab, sh, startAirlab, until } from "../cli.ts";
import { COUNTER, REPAIR } from "../counter-task.ts";
import { seedHome } from "../engine.ts";
import { testGguf } from "../models.ts";
import { fieldsOf } from "./interface.ts";

const LEAK = "getent hosts tour.invalid; bash -c 'exec 3<>/dev/tcp/203.0.113.1/80; cat <&3'; true";

/**
 * Each command that prints JSON, in the order of a lab's life, as steps by name. `bin` is today's airlab or a
 * release's. It builds in `root/builder`, on the tests' engine, and installs into the empty `root/workstation`.
 */
export function tourOf(root, bin) {
  const at = (...path) => join(root, ...path);
  const builder = { bin, cwd: at("lab"), env: { AIRLAB_HOME: at("builder") } };
  const run = (...args) => airlab(["--json", ...args], builder);
  const there = {
    cwd: at("counter"),
    env: { AIRLAB_HOME: at("workstation"), AIRLAB_ENGINE: "private", HOME: at("user") },
  };
  const runThere = (...args) => airlab([...args, "--json"], { ...there, program: [at("user/.local/bin/airlab")] });
  async function interrupted(args, cue) {
    const { child, seen, done } = startAirlab(["--json", ...args], builder);
    await until(() => seen.stderr.includes(cue) || child.exitCode !== null);
    child.kill("SIGINT");
    return done;
  }

  const steps = {
    async init() {
      await seedHome(at("builder"), ["store", "images"]);
      // As a home that the first release has used.
      mkdirSync(at("builder/history"), { mode: 0o700 });
      writeFileSync(at("builder/history/note"), "");
      cpSync(asset("test/fixtures/tour"), root, { recursive: true });
      for (const folder of ["lab", "counter", "user"]) mkdirSync(at(folder));
      for (const [name, text] of Object.entries(COUNTER)) writeFileSync(at("counter", name), text);
      return run("init");
    },
    lock() {
      cpSync(at("lab/lab.lock.json"), at("full-lab/lab.lock.json"));
      return run("lock", "--lab", at("full-lab/lab.yaml"));
    },
    fetch: () => run("fetch"),
    build: () => run("build"),
    setup: () => run("setup", "--frozen"),
    "audit of a leak": () => run("audit", "--exec", LEAK, "--workspace", at("counter")),
    "audit that is inconclusive": () => run("audit", "--exec", "false", "--workspace", at("counter")),
    "audit --host": () => run("audit", "--host"),
    completion: () => run("completion", "bash"),
    "bad input": () => run("check", at("absent")),
    "task init": () => run("task", "init", at("counter"), "--name", "first.yaml"),

    up: () => run("up", "--workspace", at("counter")),
    async status() {
      await sh(LEAK, builder);
      return run("status");
    },
    watch: () => interrupted(["watch"], "203.0.113.1"),
    env: () => run("env"),
    doctor: () => run("doctor"),
    "check that fails": () => run("check", at("counter"), "--waves", at("waves.vcd")),
    "check with every key": () => run("check", at("task")),
    regress: () => run("regress", at("counter"), "--seeds", "2", "--out", at("regression")),
    "check --emit": () => run("check", at("counter"), "--emit", at("signoff")),
    approve: () => run("approve"),
    down: () => run("down"),
    journal: () => run("journal", "--verify"),
    lookup() {
      mkdirSync(at("specs"));
      writeFileSync(at("specs/仕様 1.md"), "The wombat flag is sticky.\n");
      appendFileSync(at("lab/lab.yaml"), "references: [../specs]\n");
      return run("lookup", "wombat", "--workspace", at("counter")).finally(() => run("down"));
    },
    relay: () => interrupted(["relay", "--lab", at("full-lab/lab.yaml")], "Relaying"),
    async solve() {
      const model = await agentModel(({ step }) => (step === 0 ? call("edit", REPAIR) : undefined));
      return run("solve", at("counter"), "--endpoint", model.url);
    },
    async eval() {
      const model = await agentModel(() => ({ text: "I cannot." }));
      const task = ["--first", "1", "--mode", "text", "--max-rounds", "1"];
      return run("eval", "--endpoint", model.url, "--out", at("scores"), ...task);
    },

    keygen: () => run("keygen", at("key")),
    bundle: () => run("bundle", at("stick"), "--sign", at("key")),
    verify: () => run("verify", at("stick"), "--trust", at("key.pub")),
    export: () => run("export", at("images.tar")),
    install: () => airlab(["--trust", at("key.pub"), "--json"], { ...there, program: ["sh", at("stick/install.sh")] }),
    "lookup of what was installed"() {
      rmSync(at("specs"), { recursive: true });
      return runThere("lookup", "wombat").finally(() => runThere("down"));
    },
    rollback() {
      updateToTwin(at("workstation/installed"));
      return runThere("rollback");
    },
    prune: () => runThere("prune"),
    // From a copy, so that the workstation's home can still be looked at.
    uninstall() {
      cpSync(at("workstation/installed"), at("leaver/installed"), { recursive: true, verbatimSymlinks: true });
      return airlab(["uninstall", "--json"], { ...there, bin, env: { ...there.env, AIRLAB_HOME: at("leaver") } });
    },

    // With no lab.yaml at hand, these lock the model in the home.
    async "model add"() {
      writeFileSync(at("tiny.gguf"), await testGguf({ context: 2048 }));
      builder.cwd = root;
      return run("model", "add", "tiny.gguf");
    },
    "model list": () => run("model", "list"),
    "model check": () => run("model", "check", "tiny", "--quick", "--memory", "1GB"),
    async "model remove"() {
      await run("model", "add", "tiny.gguf", "--name", "twin");
      return run("model", "remove", "twin");
    },
  };
  const stop = () => Promise.all([run("down"), airlab(["down"], { ...there, bin, cwd: root })]);
  return { steps, stop };
}

export const TWIN = "0".repeat(12);

/** Makes a copy of the version current, since a real second one costs a bundle and an audit. test/long has that. */
function updateToTwin(installed) {
  const [previous] = readdirSync(join(installed, "versions"));
  const twin = join(installed, "versions", TWIN);
  cpSync(join(installed, "versions", previous), twin, { recursive: true });
  const record = JSON.parse(readFileSync(join(twin, "installed.json"), "utf8"));
  writeFileSync(join(twin, "installed.json"), JSON.stringify({ ...record, previous }));
  rmSync(join(installed, "current"));
  symlinkSync(join("versions", TWIN), join(installed, "current"));
}

/** These come and go with the machine, or with how soon a process ends. */
const VARYING = /(^|\.)(checks\[\]\.remedy|unnamed|notes\[\]):/;

/** What a program may rely on in a step's result, a line for each thing. */
export function promisesOf(step, { exitCode, json }) {
  const fields = fieldsOf(json).filter((field) => !VARYING.test(field));
  // The machine decides whether it is connected.
  if (step === "audit --host") return fields.sort();
  return [`exit ${exitCode}`, ...(json.verdict ? [`verdict = ${json.verdict}`] : []), ...fields.sort()];
}

/** Engines, package clients and the lab's own programs decide what lies below these. */
const FOREIGN = /^(engine\/(storage|config|tools)|history|downloads|models\/manifests)\/.*|(?<=\/(airlab|runtime))\/.*/;

/** The places that a home has, with * for each hash, id and time. */
export async function layoutOf(home) {
  // A source's hash is remembered only if the machine was slow enough for that source to have settled.
  const paths = (await listFiles(home))
    .filter((path) => !path.startsWith("sources/"))
    .map((path) =>
      path
        .replace(FOREIGN, (_, folder = "") => `${folder}/...`)
        .replace(/[0-9a-f]{12,}|(?<=^runs\/)[^/]+|(?<=passwd-)\d+/g, "*"),
    );
  return [...new Set(paths)].sort();
}
