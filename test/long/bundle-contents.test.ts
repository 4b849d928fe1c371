import { readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { $ } from "zx";
import { openLab } from "../../src/host/provision/lab-file/lab-file.ts";
import { readLock } from "../../src/host/provision/lock/lock-file.ts";
import { addModel } from "../../src/host/provision/models/add.ts";
import { stateInStore } from "../../src/host/provision/packages/store.ts";
import { storedHashes } from "../../src/host/transfer/bundle/sources.ts";
import { installBundle } from "../../src/host/transfer/install/install.ts";
import { airlab } from "../support/cli.ts";
import { folderWith, labFolder } from "../support/folders.ts";
import { testJob } from "../support/home.ts";
import { tinyLlama } from "../support/models.ts";
import { folderMachine } from "../support/synthetic-bundle.ts";

test("a model and the sources travel, and the installed airlab finds them (with a stand-in engine)", async () => {
  const [cwd, root] = [labFolder(), folderWith({ "carried.gguf": tinyLlama(32768) })];
  const [stick, job] = [join(root, "stick"), testJob(join(root, "home"))];
  await addModel(testJob(), await openLab(undefined, cwd), join(root, "carried.gguf"));
  const made = await airlab(["bundle", stick, "--sources", "--allow-unaudited"], { cwd });
  expect(made.exitCode, made.stderr).toBe(0);
  expect(JSON.parse(readFileSync(join(stick, "manifest.json"), "utf8")).memoryBytes).toBeGreaterThan(1e5);
  expect(readFileSync(join(stick, "sbom.cdx.json"), "utf8")).toContain("model:carried:latest");

  const machine = { ...folderMachine(), loadImages: async () => {} };
  const shell = { binFolder: join(root, "bin"), userHome: root, path: "" };
  const { command } = await installBundle(job, machine, stick, { allowUnsigned: true, shell });
  for (const hash of storedHashes(await readLock(join(cwd, "lab.lock.json")))) {
    expect(await stateInStore(job.home, hash)).toBe("present");
  }
  rmSync(cwd, { recursive: true });
  const installed = $({ cwd: root, env: { PATH: "/usr/bin:/bin", HOME: root, AIRLAB_ENGINE: "private" }, quiet: true });
  expect((await installed`${command} model list`).stdout).toMatch(/carried:latest.*\blocked/);
  expect((await installed`${command} status --json`.nothrow()).json()).toMatchObject({ lock: "fresh", built: true });
});
