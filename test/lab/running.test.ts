import { existsSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { $ } from "zx";
import { asset } from "../../src/host/assets.ts";
import { privatePaths } from "../../src/host/lab/engine/private-config.ts";
import { airlab, startAirlab, until } from "../support/cli.ts";
import { folderWith } from "../support/folders.ts";
import { TEST_ENV, testJob } from "../support/home.ts";
import { testSite } from "../support/site.ts";

const sh = (line, options) => airlab(["exec", "--", "sh", "-c", line], options);
const status = async () => (await airlab(["status", "--json"])).json;

describe("the lab on the private Podman", () => {
  test("its files are the user's, it is not root, and history survives down", async () => {
    const workspace = folderWith({ "rtl/a.sv": "" }, "設計 1 $x ");
    expect((await airlab(["up", "--workspace", workspace])).exitCode).toBe(0);
    const result = await sh("pwd; cat > made; echo kept > ~/note; echo oops >&2; id -u; exit 7", {
      cwd: join(workspace, "rtl"),
      input: "text",
    });
    const uid = process.getuid() === 0 ? 1000 : 0;
    expect(result).toMatchObject({ stdout: `/workspace/rtl\n${uid}\n`, stderr: "oops\n", exitCode: 7 });
    expect(readFileSync(join(workspace, "rtl/made"), "utf8")).toBe("text");
    expect(statSync(join(workspace, "rtl/made")).uid).toBe(process.getuid());
    expect((await sh("touch /opt/x")).stderr).toMatch(/Read-only/);
    expect((await airlab(["exec", "--", "no-such-program"])).exitCode).toBe(127);
    expect(await status()).toMatchObject({ state: "up", workspace, attempts: [] });
    expect((await airlab(["doctor"])).exitCode).toBe(0);

    expect((await airlab(["down", "--json"])).json.engineStopped).toBe(true);
    expect(existsSync(privatePaths(testJob().home).run)).toBe(false);
    expect(await status()).toMatchObject({ state: "down", engine: null });
    expect((await sh("cat ~/note", { cwd: workspace })).stdout).toBe("kept\n");
  });

  test("the workbench has its tools, with constraints and FST", async () => {
    const cwd = folderWith({
      "t.sv": `class C; rand bit [7:0] v; constraint k { v > 200; v % 50 == 0; } endclass
        module t; C c = new; initial begin $dumpfile("t.fst"); $dumpvars; void'(c.randomize()); #1 $display("v=%0d", c.v); $finish; end endmodule`,
    });
    const build =
      "verilator --binary -j 2 --trace-fst -Wno-fatal -MAKEFLAGS 'OPT_FAST=-O0 OPT_GLOBAL=-O0 OBJCACHE=ccache' t.sv >/dev/null";
    const result = await sh(`${build} && obj_dir/Vt && git init -q && rg -c dumpvars t.sv`, { cwd });
    expect(result).toMatchObject({ exitCode: 0, stdout: expect.stringContaining("v=250") });
    expect(statSync(join(cwd, "t.fst")).size).toBeGreaterThan(0);
  });

  test("a workspace that was deleted and made anew is seen anew", async () => {
    const cwd = folderWith({ old: "" });
    await sh("true", { cwd });
    await $`rm -r ${cwd}; mkdir ${cwd}; touch ${cwd}/new`;
    expect((await sh("ls", { cwd })).stdout).toBe("new\n");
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

  test("a busy lab is not moved, and Ctrl-C ends the command inside it", async () => {
    const [cwd, other] = [folderWith(), folderWith()];
    const sleeper = startAirlab(["exec", "--", "sh", "-c", "echo started; sleep 600"], { cwd });
    await until(() => sleeper.seen.stdout.includes("started"));
    expect(await sh("true", { cwd: other })).toMatchObject({
      exitCode: 3,
      stderr: expect.stringMatching(/in use \(.*sleep/),
    });
    sleeper.child.kill("SIGINT");
    expect((await sleeper.done).exitCode).toBe(130);
    expect((await sh("true", { cwd: other })).exitCode).toBe(0);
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

  test("the engine recovers from a crash, and from a reboot", async () => {
    const { run } = privatePaths(testJob().home);
    const killEngine = () => process.kill(-Number.parseInt(readFileSync(join(run, "service"), "utf8"), 10), "SIGKILL");
    const cwd = folderWith();
    await sh("echo same > /tmp/mark", { cwd });
    killEngine();
    expect((await sh("cat /tmp/mark", { cwd })).stdout).toBe("same\n");

    // A reboot ends every process with no clean-up, and changes the boot id.
    const { docker } = (await testSite()).site.engine;
    const containers = await Promise.all(
      (await docker.listContainers()).map(({ Id }) => docker.getContainer(Id).inspect()),
    );
    const inits = containers.map(({ State }) => State.Pid);
    const monitors = inits.map((pid) => Number(/^PPid:\s+(\d+)/m.exec(readFileSync(`/proc/${pid}/status`, "utf8"))[1]));
    killEngine();
    await $({ nothrow: true, quiet: true })`kill -9 ${monitors} ${inits}`;
    writeFileSync(join(run, "boot"), "an earlier boot");
    expect(await sh("test ! -e /tmp/mark && echo new", { cwd })).toMatchObject({ exitCode: 0, stdout: "new\n" });
  });
});
