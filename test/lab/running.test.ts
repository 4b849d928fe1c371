import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { $ } from "zx";
import { asset } from "../../src/host/assets.ts";
import { airlab, sh, startAirlab, until } from "../support/cli.ts";
import { folderWith } from "../support/folders.ts";
import { TEST_ENV } from "../support/home.ts";

const status = async () => (await airlab(["status", "--json"])).json;

describe("the lab that stays up", () => {
  test("a workspace that was deleted and made anew is seen anew", async () => {
    const cwd = folderWith({ old: "" });
    await sh("true", { cwd });
    await $`rm -r ${cwd}; mkdir ${cwd}; touch ${cwd}/new`;
    expect((await sh("ls", { cwd })).stdout).toBe("new\n");
  });

  test("airlab's programs start from Node's snapshot, with ids and seeds of their own, and the user's do not", async () => {
    const probe = "console.log(JSON.stringify([process.execArgv, process.pid, Math.random()])); process.exit();";
    const start = (program) => `NODE_OPTIONS=--require=/workspace/probe.cjs node ${program}`;
    const line = ["/opt/airlab/judge.mjs", "/opt/airlab/judge.mjs", "probe.cjs"].map(start).join("; ");
    const { stdout } = await sh(line, { cwd: folderWith({ "probe.cjs": probe }) });
    const [first, second, own] = stdout.trim().split("\n").map(JSON.parse);
    expect([first[0][0], own[0]]).toEqual(["--snapshot-blob", []]);
    expect(second[1]).toBeGreaterThan(first[1]);
    expect(second[2]).not.toBe(first[2]);
  });

  test("a shell gets a terminal of the right size", async () => {
    const line = `stty rows 31 cols 101; ${process.execPath} ${asset("bin/airlab.js")} shell`;
    const run = $({
      cwd: folderWith(),
      env: { ...process.env, ...TEST_ENV },
      nothrow: true,
    })`script -qec ${line} /dev/null`;
    run.stdin.write("stty size; exit 5\n");
    expect(await run).toMatchObject({ exitCode: 5, stdout: expect.stringContaining("31 101") });
  });

  test("a busy lab is not restarted, and Ctrl-C ends the command inside it", async () => {
    const cwd = folderWith();
    const changed = ["--lab", join(folderWith({ "lab.yaml": "limits: { cpus: 1 }\n" }), "lab.yaml"), "exec", "true"];
    const sleeper = startAirlab(["exec", "--", "sh", "-c", "echo started; sleep 600"], { cwd });
    await until(() => sleeper.seen.stdout.includes("started"));
    expect(await airlab(changed, { cwd })).toMatchObject({
      exitCode: 3,
      stderr: expect.stringMatching(/in use \(.*sleep/),
    });
    sleeper.child.kill("SIGINT");
    expect((await sleeper.done).exitCode).toBe(130);
    expect((await airlab(changed, { cwd })).exitCode).toBe(0);
  });

  test("watch and status show an attempt made during ordinary work", async () => {
    const cwd = folderWith();
    await sh("getent hosts localhost $(hostname)", { cwd });
    const watch = startAirlab(["watch"]);
    await sh("getent hosts work.invalid", { cwd });
    await until(() => watch.seen.stdout.includes("work.invalid"));
    watch.child.kill("SIGINT");
    expect((await watch.done).exitCode).toBe(1);
    expect((await status()).attempts).toMatchObject([
      { host: "work.invalid", process: "getent", container: "workbench" },
    ]);
  });
});
