import { cpSync, existsSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, beforeAll, expect, test } from "vitest";
import { $ } from "zx";
import { asset } from "../../src/host/assets.ts";
import { listFiles } from "../../src/shared/system/files.ts";
import { hashFile } from "../../src/shared/system/hash.ts";
import { STEPS } from "../../src/shared/workload/catalogue.ts";
import { airlab } from "../support/cli.ts";
import { NOT_ROOT } from "../support/docker.ts";
import { TEST_ENV } from "../support/home.ts";
import { testSite } from "../support/site.ts";

const root = mkdtempSync(join(tmpdir(), "airlab-package-"));
const [source, packed, cloned] = ["source", "packed 包", "cloned"].map((name) => join(root, name));
// Without npm's own variables, which would lead back to the checkout.
const env = {
  ...Object.fromEntries(
    Object.entries(process.env).filter(([name]) => !/^npm_(package|lifecycle|config_local)/.test(name)),
  ),
  ...TEST_ENV,
};
const inside = (cwd) => $({ cwd, env, quiet: true });

async function install(folder, from) {
  mkdirSync(folder);
  writeFileSync(join(folder, "package.json"), '{ "type": "module" }');
  await inside(folder)`npm install --prefer-offline --no-audit --no-fund ${from}`;
}

beforeAll(async () => {
  const { stdout } = await inside(asset())`npm pack --json --pack-destination ${root}`;
  await install(packed, join(root, JSON.parse(stdout)[0].filename));
});
afterAll(() => rmSync(root, { recursive: true, force: true }));

// The store is full, so where the test may take the uplink away, it does.
test("from npm pack, outside the checkout, init and setup end in air-gapped, with the checkout's digests", async () => {
  const options = { cwd: packed, bin: join(packed, "node_modules/.bin/airlab") };
  expect((await airlab(["init"], options)).exitCode).toBe(0);
  const { json, exitCode } = await airlab(["setup", "--json"], {
    ...options,
    prefix: NOT_ROOT ? [] : ["unshare", "--net"],
  });
  expect({ attempts: json.attempts, failed: json.exercised.filter(({ ok }) => !ok) }).toEqual({
    attempts: [],
    failed: [],
  });
  expect(json.exercised.map(({ id }) => id)).toEqual([
    ...Object.keys(STEPS).filter((id) => id !== "soak"),
    "settings",
    "shutdown",
  ]);
  expect([json.verdict, exitCode, json.context.tokens]).toEqual(["air-gapped", 0, 32768]);
  expect((await airlab(["build", "--json"], options)).json.images).toEqual((await testSite()).site.build.images);
});

test("from a local git URL, the very same files are installed", async () => {
  const files = (await inside(asset())`git ls-files -z --cached --others --exclude-standard`).stdout.split("\0");
  for (const file of files.filter((name) => name && existsSync(asset(name)))) cpSync(asset(file), join(source, file));
  await inside(
    source,
  )`git init && git add --all && git -c user.name=test -c user.email=test@test.invalid commit -m test`;
  await install(cloned, `git+file://${source}`);
  const contents = async (folder) => {
    const base = join(folder, "node_modules/airlab");
    const names = (await listFiles(base)).filter((name) => !name.startsWith("node_modules/"));
    return Promise.all(names.map(async (name) => `${name} ${await hashFile(join(base, name))}`));
  };
  expect(await contents(cloned)).toEqual(await contents(packed));
  expect((await inside(cloned)`node_modules/.bin/airlab init`).stdout).toContain("lab.yaml");
});

test("the manual's example of the library has types that catch a mistake, and runs", async () => {
  const [, example] = /```ts\n(.*?)```/s.exec(readFileSync(asset("docs/library.md"), "utf8"));
  const mistake = '// @ts-expect-error\nif (report.verdict === "sealed") process.exit(9);\n';
  writeFileSync(join(packed, "gate.ts"), example + mistake);
  await inside(
    packed,
  )`${asset("node_modules/.bin/tsc")} --strict --module nodenext --target es2023 --types node gate.ts`;
  cpSync(asset("examples/counter"), join(packed, "counter"), { recursive: true });
  expect((await inside(packed)`node gate.js`).stdout).toBe("air-gapped\nfail\n");
  for (const name of ["lab", "task"]) {
    expect((await inside(packed)`node -p ${`require("airlab/schemas/${name}.schema.json").title`}`).stdout).toContain(
      name,
    );
  }
});
