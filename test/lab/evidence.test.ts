import * as fs from "node:fs";
import { hostname } from "node:os";
import { join } from "node:path";
import { expect, test } from "vitest";
import { listFiles } from "../../src/shared/system/files.ts";
import { airlab } from "../support/cli.ts";
import { folderWith, read } from "../support/folders.ts";
import { TEST_HOME } from "../support/home.ts";

test("no report is overwritten, and a signed one can be checked", async () => {
  const [cwd, workspace] = [folderWith(), folderWith()];
  const run = (...args) => airlab([...args, "--json"], { cwd });
  const audit = (line, ...more) => run("audit", "--workspace", workspace, "--exec", line, "--out", "報告 1", ...more);
  const out = join(cwd, "報告 1");
  const verdictsIn = async (folder) =>
    (await listFiles(folder))
      .filter((name) => name.endsWith("report.json") && fs.lstatSync(join(folder, name)).isFile())
      .map((name) => JSON.parse(read(folder, name)).verdict)
      .sort();
  await Promise.all(["key", "stranger"].map((name) => run("keygen", name)));
  await audit("getent hosts leak.invalid");
  const { json: report } = await audit("true", "--sign", "key");
  for (const folder of [join(TEST_HOME, "reports"), out])
    expect(await verdictsIn(folder)).toEqual(["air-gapped", "leaking"]);
  expect(JSON.parse(read(out, "report.json"))).toEqual(report);

  const { entries, head } = (await run("journal", "--report", out)).json;
  expect(report).toMatchObject({
    journal: head,
    origin: { host: hostname(), user: entries[0].user, version: "0.1.0" },
  });
  expect(entries.map(({ kind, host, verdict }) => host ?? verdict ?? kind)).toEqual([
    ...["start", "leak.invalid", "stop", "leaking"],
    ...["start", "stop", "air-gapped"],
  ]);

  const verify = async (path, key = "key.pub") => (await run("verify", path, "--trust", key)).exitCode;
  const earlier = join(out, "earlier", fs.readdirSync(join(out, "earlier"))[0]);
  const paths = [out, join(out, "report.json"), join(out, "report.html"), earlier];
  expect(await Promise.all([...paths.map((path) => verify(path)), verify(out, "stranger.pub")])).toEqual([
    0, 0, 0, 1, 1,
  ]);
  expect((await run("verify", out)).exitCode).toBe(2);
  for (const name of ["report.html", "report.xml", "report.json"]) {
    const text = read(out, name);
    fs.writeFileSync(join(out, name), text.replace("air-gapped", "leaking"));
    expect(await verify(out), name).toBe(1);
    fs.writeFileSync(join(out, name), text);
  }

  fs.writeFileSync(join(out, "INSTALL.SH"), "");
  expect((await run("verify", out, "--trust", "key.pub")).stderr).toContain("is not a bundle");

  fs.rmSync(join(TEST_HOME, "journal"), { recursive: true });
  expect(await run("journal", "--verify")).toMatchObject({
    exitCode: 1,
    stdout: expect.stringContaining("which is gone"),
  });
  fs.symlinkSync(cwd, join(workspace, "planted"));
  expect((await run("audit", "--exec", "true", "--out", join(workspace, "planted"))).stderr).toContain(
    "a link that a lab could have made",
  );
});
