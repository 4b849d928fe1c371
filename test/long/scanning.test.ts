import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, beforeAll, expect, test } from "vitest";
import { $ } from "zx";
import { asset } from "../../src/host/assets.ts";
import { unpackPrograms } from "../../src/host/lab/engine/private-install.ts";
import { readLock } from "../../src/host/provision/lock/lock-file.ts";
import { OPENCODE_LICENCES } from "../../src/host/transfer/bundle/sbom/opencode-licence.ts";
import { airlab } from "../support/cli.ts";
import { folderWith } from "../support/folders.ts";
import { offlineGrype } from "../support/grype.ts";
import { testJob } from "../support/home.ts";
import { noteOf, unexplained } from "../support/sbom.ts";
import { condaTools } from "../support/tools.ts";

const stick = mkdtempSync(join(tmpdir(), "airlab-scanned-"));
const file = join(stick, "sbom.cdx.json");
let sbom = null;
beforeAll(async () => {
  const made = await airlab(["bundle", stick, "--allow-unaudited"]);
  expect(made.exitCode, made.stderr).toBe(0);
  sbom = JSON.parse(readFileSync(file, "utf8"));
});
afterAll(() => rmSync(stick, { recursive: true }));

const linkedInto = (program) =>
  sbom.components.filter((each) => noteOf(each, "programs")?.split(" ").includes(program));
const entry = (name, among = sbom.components) => among.find((each) => each.name === name);
const [OLLAMA, PODMAN, RUNC, COMPOSE] = [
  "/opt/ollama/bin/ollama",
  ...["podman", "runc", "docker-compose"].map((name) => `engine/bin/${name}`),
];

test("each entry of the default lab has a licence, or says why not", () => {
  expect(unexplained(sbom)).toEqual([]);
  const licences = (...args) => JSON.stringify(entry(...args).licenses);
  expect(licences("opencode-linux-x64")).toBe('[{"expression":"MIT"}]');
  expect(licences("libc6")).toContain("LGPL-2.1");
  // Podman's package keeps its licence files in another place than the others do.
  for (const program of [OLLAMA, PODMAN, RUNC, COMPOSE]) {
    expect(licences("golang.org/x/sys", linkedInto(program))).toBe('[{"license":{"id":"BSD-3-Clause"}}]');
    const unstated = linkedInto(program).filter((each) => !noteOf(each, "licence-source"));
    expect(unstated.length / linkedInto(program).length).toBeLessThan(0.15);
  }
});

test("the record of OpenCode's licence is what npm has", async () => {
  for (const [version, license] of Object.entries(OPENCODE_LICENCES)) {
    const stated = await $({ quiet: true })`npm view --json ${`opencode-ai@${version}`} license optionalDependencies`;
    expect(stated.json()).toMatchObject({ license, optionalDependencies: { "opencode-linux-x64": version } });
  }
});

test("the engine's modules are those that syft finds in the same programs", async () => {
  const engine = await unpackPrograms(testJob(), await readLock(asset("lab.lock.json")), "conda/engine");
  const syft = join(await condaTools("syft"), "syft");
  const env = { PATH: process.env.PATH, HOME: folderWith(), SYFT_CHECK_FOR_APP_UPDATE: "false" };
  // Go's own reader, which syft uses, cannot find its way in Compose, whose segments the packager has moved.
  for (const program of [PODMAN, RUNC]) {
    const source = `file:${join(engine, program.replace("engine/", ""))}`;
    const found = await $({ env, quiet: true })`unshare --map-root-user --net ${syft} ${source} --output json`;
    const modules = found.json().artifacts.filter(({ type }) => type === "go-module");
    const main = modules.find(({ metadata }) => metadata.mainModule).metadata.mainModule;
    const names = (list) => list.map(({ name, version }) => `${name} ${name === main || version.replace(/^go/, "")}`);
    expect(names(linkedInto(program)).sort()).toEqual(names(modules).sort());
  }
});

test("grype, with no network, finds the planted advisories that apply, and no other", async () => {
  const version = (...args) => entry(...args).version;
  const release = Number(version("debian"));
  const subjects = {
    ollama: {
      kind: "go",
      name: "github.com/gin-gonic/gin",
      at: version("github.com/gin-gonic/gin", linkedInto(OLLAMA)),
    },
    podman: { kind: "go", name: "github.com/containers/podman/v5", at: version("podman") },
    compose: { kind: "go", name: "github.com/AlecAivazis/survey/v2", at: version("github.com/AlecAivazis/survey/v2") },
    go: { kind: "cpe", name: "golang:go", at: linkedVersions("stdlib")[0] },
    stdlib: { kind: "go", name: "stdlib", at: linkedVersions("stdlib")[0] },
    debian: { kind: "debian", name: "git", at: version("git"), release },
    // Debian files an advisory under the source package.
    source: { kind: "debian", name: "glibc", at: version("libc6"), release },
    npm: { kind: "npm", name: "@opencode-ai/plugin", at: version("@opencode-ai/plugin") },
    airlab: { kind: "npm", name: "commander", at: version("commander") },
  };
  const advisories = Object.entries(subjects).flatMap(([key, { at, ...subject }]) => [
    { ...subject, id: `OPEN-${key}`, range: `<=${at}` },
    { ...subject, id: `FIXED-${key}`, range: `<${at}` },
  ]);
  advisories.push({ ...subjects.debian, id: "OTHER-RELEASE", range: `<=${subjects.debian.at}`, release: release - 1 });
  // The lab does not have this package, so the manual says to ask for it by name.
  advisories.push({ kind: "npm", name: "opencode-ai", id: "OPENCODE-1", range: ">0" });

  const grype = await offlineGrype(folderWith());
  // The import stands for `grype db update`. From there on, these are the steps of docs/scanning.md.
  await grype.run("connected", ["db", "import", await grype.database(advisories)]);
  const { path } = (await grype.run("connected", ["db", "status", "--output=json"])).json();
  await grype.run("site", ["db", "import", path]);
  const { matches } = (await grype.run("site", [`sbom:${file}`, "--output=json"])).json();
  expect(matches.map(({ vulnerability, artifact }) => `${vulnerability.id} ${artifact.name}`).sort()).toEqual([
    "OPEN-airlab commander",
    "OPEN-compose github.com/AlecAivazis/survey/v2",
    "OPEN-debian git",
    "OPEN-debian git-man",
    "OPEN-go stdlib",
    "OPEN-npm @opencode-ai/plugin",
    "OPEN-ollama github.com/gin-gonic/gin",
    "OPEN-podman github.com/containers/podman/v5",
    "OPEN-source libc-bin",
    "OPEN-source libc6",
    "OPEN-stdlib stdlib",
  ]);
  const byName = await grype.run("site", [`pkg:npm/opencode-ai@${version("opencode-linux-x64")}`]);
  expect(byName.stdout).toContain("OPENCODE-1");
});

test("grype refuses no database, and one that has been long on its way until it is told the age to allow", async () => {
  const grype = await offlineGrype(folderWith());
  const scan = (settings) => grype.run("site", [`sbom:${file}`], settings).nothrow();
  expect(await scan()).toMatchObject({ exitCode: 1, stderr: expect.stringContaining("database does not exist") });
  const advisory = { id: "OLD-1", kind: "npm", name: "commander", range: ">0" };
  await grype.run("site", ["db", "import", await grype.database([advisory], new Date(Date.now() - 6 * 24 * 3600_000))]);
  expect(await scan()).toMatchObject({ exitCode: 1, stderr: expect.stringContaining("max allowed age") });
  expect(await scan({ GRYPE_DB_MAX_ALLOWED_BUILT_AGE: "720h" })).toMatchObject({
    exitCode: 0,
    stdout: expect.stringContaining("OLD-1"),
  });
});

/** Oldest first. */
function linkedVersions(name) {
  const versions = sbom.components.filter((each) => each.name === name).map(({ version }) => version);
  return versions.sort((a, b) => a.localeCompare(b, "en", { numeric: true }));
}
