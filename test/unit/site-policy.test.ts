import * as fs from "node:fs";
import { join } from "node:path";
import { beforeEach, describe, expect, test } from "vitest";
import { readSitePolicies } from "../../src/host/lab/site-policy/read.ts";
import { airlab } from "../support/cli.ts";
import { COUNTER } from "../support/counter-task.ts";
import { NOT_ROOT } from "../support/docker.ts";
import { folderWith, labFolder } from "../support/folders.ts";
import { jobOnNewHome } from "../support/own-home.ts";

let job = null;
beforeEach(() => {
  job = jobOnNewHome();
});

describe.skipIf(NOT_ROOT)("root's policy (needs root)", () => {
  const readIn = (folder) => readSitePolicies(job.home, join(folder, "policy.yaml"));

  /** Runs airlab where /etc/airlab/policy.yaml has this text, and nothing else sees it. */
  function under(policy, args, cwd) {
    const layer = folderWith({ "airlab/policy.yaml": policy });
    const prefix = [
      "unshare",
      "--mount",
      "sh",
      "-c",
      'mount -t overlay -o "lowerdir=$0:/etc" overlay /etc && exec "$@"',
      layer,
    ];
    return airlab(args, { cwd, prefix, env: { AIRLAB_HOME: job.home.root } });
  }
  const withServer = (url) => labFolder({ "lab.yaml": (text) => `${text}server:\n  url: ${url}\n  models: [a]\n` });
  const REFUSED = { exitCode: 2, stderr: expect.stringContaining("The site policy /etc/airlab/policy.yaml") };

  test("it lists model servers, for lab.yaml and --endpoint alike, and approve does not get around it", async () => {
    const policy = "\ufeffservers:\r\n  - HTTP://127.0.0.1:9/\r\n";
    expect((await under(policy, ["lock"], withServer("http://127.0.0.1:9/v1"))).exitCode).toBe(0);
    const results = await Promise.all([
      under(policy, ["lock"], withServer("http://127.0.0.1:90")),
      under(policy, ["approve", "--yes"], withServer("http://127.0.0.1:90")),
      under("servers: None", ["up"], withServer("http://127.0.0.1:9")),
      under(policy, ["solve", "--endpoint", "http://127.0.0.1:90"], folderWith(COUNTER)),
    ]);
    for (const result of results) expect(result).toMatchObject(REFUSED);
  });

  test("it forbids the web page, and bounds references as it does mounts", async () => {
    expect(await under("web: Forbidden", ["web", "--no-open"], folderWith())).toMatchObject(REFUSED);
    const project = folderWith({ "lab.yaml": `references: [${folderWith()}]` });
    expect(await under("mounts: none", ["lookup", "a"], project)).toMatchObject(REFUSED);
  });

  test("it forbids a project's own lab file; a policy with a mistake stops all but down and status", async () => {
    expect(await under("labs: installed", ["lock"], labFolder())).toMatchObject(REFUSED);
    expect(await under("labs: installed", ["init"], folderWith())).toMatchObject(REFUSED);
    expect((await under("labs: installed", ["model", "list"], folderWith())).exitCode).toBe(0);
    expect((await under("server: none", ["lock"], labFolder())).stderr).toContain('Did you mean "servers"');
    expect((await under("server: none", ["down"])).exitCode).toBe(0);
    expect(await under("server: none", ["status"])).toMatchObject({
      exitCode: 0,
      stdout: expect.stringContaining("unknown key"),
    });
  });

  test("one that others can change, or that is empty or misnamed, is an error and not absent", async () => {
    const folder = folderWith({ "policy.yaml": "format: 1" });
    expect(await readIn(folder)).toMatchObject([{ servers: "any" }]);
    fs.chmodSync(join(folder, "policy.yaml"), 0o664);
    await expect(readIn(folder)).rejects.toThrow("Others than root");
    await expect(readIn(folderWith({ "policy.yaml": "\ufeff# none\r\n" }))).rejects.toThrow("is empty");
    await expect(readIn(folderWith({ "Policy.yml": "" }))).rejects.toThrow("is not read");
    expect(await readIn(folderWith())).toEqual([]);
  });
});
