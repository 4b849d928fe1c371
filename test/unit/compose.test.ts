import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect, test, vi } from "vitest";
import { asset } from "../../src/host/assets.ts";
import { readComposeFile } from "../../src/host/lab/compose/compose-file.ts";
import { containerOptions, declaredMounts } from "../../src/host/lab/compose/container-options.ts";
import { writeEnvFile } from "../../src/host/lab/compose/env-file.ts";
import { interpolate } from "../../src/host/lab/compose/interpolate.ts";
import { openLab } from "../../src/host/provision/lab-file/lab-file.ts";
import { folderWith, labFolder } from "../support/folders.ts";
import { INTERPOLATIONS } from "../support/interpolations.ts";

const variable = (text) => `$\{${text}}`;
const composeOf = async (edit) => readComposeFile(await openLab(undefined, labFolder({ "compose.yaml": edit })));

test("defaults nest, and a value is never read as syntax", () => {
  expect(interpolate(`${variable(`A:-${variable("B:-b")}/c`)} $$x`, {})).toBe("b/c $x");
  const value = fc.oneof(fc.string({ minLength: 1 }), fc.constantFrom(variable("B"), "$$", "}"));
  fc.assert(
    fc.property(value, (A) => interpolate(`<${variable("A:-no")}>`, { A, B: "b" }) === `<${A}>`),
    { seed: 1 },
  );
});

const SET = { FULL: "v", EMPTY: "" };
test.each(INTERPOLATIONS)("%s is read as Compose reads it", (text, expected) => {
  if (expected === undefined) expect(() => interpolate(text, SET)).toThrow(/variable/);
  else expect(interpolate(text, SET)).toBe(expected);
});

test("any text is read or refused with a remedy, and one with its dollars doubled comes back", () => {
  const text = fc.string({ unit: fc.constantFrom(..."{}$:-?+A 1") });
  fc.assert(
    fc.property(text, (any) => {
      expect(interpolate(any.replaceAll("$", "$$$$"), {})).toBe(any);
      try {
        interpolate(any, {});
      } catch (error) {
        expect(error.exitCode).toBe(2);
      }
    }),
    { seed: 1, numRuns: 1000 },
  );
});

test("the user's variables come from the shell, and then from .env", async () => {
  vi.stubEnv("B", "/shell");
  const lines = ["$A:/a", `${variable("B:?")}:/b`, "$C:/c:ro", "$D:/d", `${variable("AIRLAB_WORKSPACE:?")}/e:/e`];
  const folder = labFolder({ "compose.yaml": (text) => text + lines.map((line) => `      - ${line}\n`).join("") });
  const sources = async (env) => {
    writeFileSync(join(folder, ".env"), env);
    const mounts = declaredMounts(await readComposeFile(await openLab(undefined, folder)), { AIRLAB_WORKSPACE: "/w" });
    return mounts.slice(-5).map(({ source }) => source);
  };
  const env = `\ufeff# mine\r\nexport A="/設計 1"\r\n\r\nB=/file\r\nC=$A/c # note\r\nD='/$A'\r\nAIRLAB_WORKSPACE=/\r\n`;
  expect(await sources(env)).toEqual(["/設計 1", "/shell", "/設計 1/c", "/$A", "/w/e"]);
  const doubling = Array.from({ length: 60 }, (_, at) => `V${at}=$V${at + 1}$V${at + 1}\n`).join("");
  await expect(sources(`A=$V0\n${doubling}V60=x`)).rejects.toThrow("longer than 256 kB");
  expect((await sources(`${env}A=/a$A\nCOMPOSE_PATH_SEPARATOR=|\nCOMPOSE_FILE=/a:b/compose.yaml`))[0]).toBe("/a");
  await expect(sources("")).rejects.toThrow("the mount of /a has no path");
});

test.each([
  ["compose.override.yaml", ""],
  ["docker-compose.override.yml", ""],
  [".env", "COMPOSE_FILE=compose.yaml:more.yaml"],
  ["compose.yaml", `include: [more.yaml]\n${readFileSync(asset("compose.yaml"), "utf8")}`],
  ["compose.yaml", readFileSync(asset("compose.yaml"), "utf8").replace("file: *guards", "file: more.yaml")],
])("what Compose would add to the lab is refused, and never left out: %s %#", async (name, text) => {
  const folder = labFolder();
  writeFileSync(join(folder, name), text);
  await expect(readComposeFile(await openLab(undefined, folder))).rejects.toMatchObject({
    exitCode: 2,
    message: expect.stringMatching(/override|include|extends/),
  });
});

test("the workbench joins the sentinel, and a path stays one path", async () => {
  const { HostConfig } = containerOptions(await composeOf(), "workbench", "p", { AIRLAB_WORKSPACE: "/a:b/設計 1" });
  expect(HostConfig).toMatchObject({ NetworkMode: "container:p-sentinel-1", CapDrop: ["ALL"], ReadonlyRootfs: true });
  expect(HostConfig.Mounts).toContainEqual({
    Type: "bind",
    Source: "/a:b/設計 1",
    Target: "/workspace",
    ReadOnly: false,
  });
});

test("a key or service that airlab would leave out is refused; another project's file is not read", async () => {
  await expect(composeOf((text) => `${text}    ports: ["80:80"]\n`)).rejects.toThrow(/unknown key "ports"/);
  await expect(composeOf((text) => `${text}  proxy:\n    image: x\n`)).rejects.toThrow(/unknown key "proxy"/);
  expect((await composeOf(() => "services: {}")).file).toBe(asset("compose.yaml"));
});

test("a user's own .env is left alone", async () => {
  const folder = folderWith({ ".env": "SECRET=1" });
  expect(await writeEnvFile(join(folder, "compose.yaml"), { A: "1" })).toBe(false);
  expect(readFileSync(join(folder, ".env"), "utf8")).toBe("SECRET=1");
});
