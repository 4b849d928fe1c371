import { existsSync, mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { $ } from "zx";
import { asset } from "../../src/host/assets.ts";
import { airlab, sh } from "../support/cli.ts";
import { COUNTER } from "../support/counter-task.ts";
import { folderWith } from "../support/folders.ts";
import { commandsOf, exportsOf } from "../support/promises/interface.ts";
import { keepFiles } from "../support/promises/keep.ts";
import { RELEASES } from "../support/promises/releases.ts";
import { layoutOf, promisesOf, tourOf } from "../support/promises/tour.ts";

describe.each(RELEASES)("the release $commit", ({ commit, at: kept, read }) => {
  const root = realpathSync(mkdtempSync(join(tmpdir(), "airlab-release-")));
  const at = (...path) => join(root, ...path);
  const checkout = at("checkout");
  const bin = join(checkout, "bin/airlab.js");
  const { steps, stop } = tourOf(root, bin);

  beforeAll(async () => {
    mkdirSync(checkout);
    await $({ cwd: asset(), quiet: true })`git archive ${commit} | tar -x -C ${checkout}`;
    await $({ cwd: checkout, quiet: true })`node scripts/dev/ready.js`;
  });
  afterAll(async () => {
    await stop();
    rmSync(root, { recursive: true, force: true });
  });

  async function json(args, options) {
    const result = await airlab([...args, "--json"], options);
    expect(result.exitCode, `${result.stderr}\n${result.stdout}`).toBe(0);
    return result.json;
  }

  test("really offers what is kept of it; an empty folder for it is filled", async () => {
    const results = {};
    // A release does not have the steps that came after it.
    const own = existsSync(kept("interface.json")) ? read("interface.json").results : steps;
    for (const step of Object.keys(own)) results[step] = promisesOf(step, await steps[step]());
    const { exports: entries } = JSON.parse(readFileSync(join(checkout, "package.json"), "utf8"));
    const entry = join(checkout, entries["."].types.replace("lib/types/", "").replace(".d.ts", ".ts"));
    const offered = {
      commands: await commandsOf(bin),
      entries: Object.keys(entries),
      exports: exportsOf(readFileSync(entry, "utf8")),
      results,
      homes: { builder: await layoutOf(at("builder")), workstation: await layoutOf(at("workstation")) },
    };
    if (!existsSync(kept("interface.json"))) {
      await keepFiles(root, kept());
      writeFileSync(kept("interface.json"), `${JSON.stringify(offered, null, 2)}\n`);
    }
    expect(offered).toEqual(read("interface.json"));
  });

  test("its home works with today's code, after a build", async () => {
    const options = { cwd: root, env: { AIRLAB_HOME: at("builder") } };
    await json(["build"], options);
    expect((await json(["model", "list"], options)).models).toMatchObject([{ name: "tiny:latest", state: "locked" }]);
    expect((await json(["check", "counter"], options)).verdict).toBe("pass");
  });

  test("its bundle is installed, updated with one of today's, and rolled back", async () => {
    const [user, design] = [folderWith(), folderWith(COUNTER)];
    const there = { cwd: design, env: { AIRLAB_HOME: at("site"), AIRLAB_ENGINE: "private", HOME: user } };
    const installed = { ...there, program: [join(user, ".local/bin/airlab")] };
    const install = (stick, ...flags) => json(flags, { ...there, program: ["sh", at(stick, "install.sh")] });
    const inLab = async (line) => (await sh(line, installed)).stdout;
    const state = async () => ({
      note: await inLab("cat ~/note"),
      models: (await json(["model", "list"], installed)).models.map(({ name, state }) => `${name} ${state}`),
      verdict: (await airlab(["check", "--json"], installed)).json.verdict,
    });
    const programs = () => inLab("cat /opt/airlab/*.mjs | sha256sum");
    onTestFinished(() => airlab(["down"], there));

    // The built-in lab of the tour's home has a model.
    const builder = { cwd: root, env: { AIRLAB_HOME: at("builder") } };
    const old = await json(["bundle", "old", "--sign", "key"], { ...builder, bin });
    expect(await install("old", "--trust", at("key.pub"))).toMatchObject({ verdict: "air-gapped", isCurrent: true });
    await inLab("echo mine > ~/note");
    const whole = { note: "mine\n", models: ["tiny:latest locked"], verdict: "fail" };
    expect(await state()).toEqual(whole);
    const oldPrograms = await programs();

    expect(await json(["verify", "old", "--trust", "key.pub"], builder)).toMatchObject({ version: old.version });
    const update = await json(["bundle", "update", "--sign", "key", "--since", "old", "--allow-unaudited"], builder);
    expect(await install("update")).toMatchObject({
      verdict: "air-gapped",
      version: update.version,
      replaced: old.version,
    });
    // The lab that the release started is still up.
    const status = await json(["status", "--check"], installed);
    expect([status.state, status.sealed.filter(({ ok }) => !ok)]).toEqual(["up", []]);
    expect(await state()).toEqual(whole);
    expect((await sh("ls ~", { ...installed, cwd: folderWith() })).stdout).toBe("");
    expect(await programs()).not.toBe(oldPrograms);

    expect(await json(["rollback"], installed)).toEqual({ version: old.version, replaced: update.version });
    expect(await state()).toEqual(whole);
    expect(await programs()).toBe(oldPrograms);
    expect(await json(["rollback"], installed)).toEqual({ version: update.version, replaced: old.version });
  });
});
