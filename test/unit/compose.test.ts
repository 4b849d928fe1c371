import { readFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { asset } from "../../src/host/assets.ts";
import { readComposeFile } from "../../src/host/lab/compose/compose-file.ts";
import { containerOptions } from "../../src/host/lab/compose/container-options.ts";
import { writeEnvFile } from "../../src/host/lab/compose/env-file.ts";
import { interpolate } from "../../src/host/lab/compose/interpolate.ts";
import { openLab } from "../../src/host/provision/lab-file/lab-file.ts";
import { folderWith, labFolder } from "../support/folders.ts";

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
