import { readdirSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { airlab, startAirlab, until } from "../support/cli.ts";
import { NOT_ROOT } from "../support/docker.ts";
import { containersOf } from "../support/engine.ts";
import { folderWith, labFolder } from "../support/folders.ts";
import { testSite } from "../support/site.ts";

const { job, site } = await testSite();
describe("build", () => {
  test("the layers are at most 1.4 GB, and a change of settings replaces only a small top one", async () => {
    const cwd = labFolder({ "lab.yaml": (text) => text.replace("32768", "4096") });
    await airlab(["lock"], { cwd });
    const { json, stderr } = await airlab(["build", "--json"], { cwd });
    const known = Object.values(site.build.images).flatMap(({ layers }) => layers.map(({ hash }) => hash));
    const fresh = json.images.workbench.layers.filter(({ hash }) => !known.includes(hash));
    expect(fresh).toEqual([json.images.workbench.layers.at(-1)]);
    expect(fresh[0].bytes).toBeLessThan(10e6);
    expect(stderr).not.toMatch(/Building/);
    expect(json.bytes).toBeLessThanOrEqual(1.4e9);
  });

  test.skipIf(NOT_ROOT)("a full disk is named, and leaves nothing (needs root)", async () => {
    const env = { AIRLAB_HOME: folderWith() };
    const script =
      'mount -t tmpfs -o size=2m none "$AIRLAB_HOME"; "$@"; code=$?; find "$AIRLAB_HOME" ! -type d; exit $code';
    const result = await airlab(["setup"], { env, prefix: ["unshare", "--mount", "sh", "-c", script, "sh"] });
    expect(result).toMatchObject({
      exitCode: 3,
      stdout: "",
      stderr: expect.stringMatching(/disk is (too )?full[\s\S]*Free some space/),
    });
  });
});

describe("Ctrl-C leaves no container and no scratch files", () => {
  test.each([
    ["build", ["build", "--no-cache"], "Building base-files"],
    ["audit", ["audit", "--exec", "echo begun; sleep 600"], "begun"],
  ])("during %s", async (_, args, cue) => {
    const run = startAirlab(args, { cwd: folderWith() });
    await until(() => run.seen.stderr.includes(cue));
    run.child.kill("SIGINT");
    expect(await run.done).toMatchObject({ exitCode: 130, stderr: expect.stringMatching(/Interrupted/) });
    expect(await containersOf(site.engine, job.home)).toEqual([]);
    expect([readdirSync(job.home.tmp), readdirSync(job.home.locks)]).toEqual([[], []]);
  });

  test("and what kill -9 leaves goes with the next audit", async () => {
    const cwd = folderWith();
    const run = startAirlab(["audit", "--exec", "echo begun; sleep 600"], { cwd });
    await until(() => run.seen.stderr.includes("begun"));
    run.child.kill("SIGKILL");
    await run.done;
    expect(await containersOf(site.engine, job.home)).toHaveLength(3);
    expect((await airlab(["audit", "--exec", "true"], { cwd })).exitCode).toBe(0);
    expect(await containersOf(site.engine, job.home)).toEqual([]);
  });
});
