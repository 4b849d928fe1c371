import { expect, onTestFinished, test } from "vitest";
import { airlab } from "../support/cli.ts";
import { folderWith, labFolder } from "../support/folders.ts";

test("with MiniLM in the lab, a passage is found by its meaning, and nothing tries to chat with it", async ({
  skip,
}) => {
  const cwd = labFolder();
  const workspace = folderWith({
    "docs/power.md": "The core stops its clock when idle, so the battery lasts longer.",
    "docs/bus.md": "A burst never crosses a page boundary.",
  });
  const run = (...args) => airlab([...args, "--json", "--workspace", workspace], { cwd });
  const ask = () => run("lookup", "saving energy", "--in", `${workspace}/docs`);
  expect((await ask()).json.hits).toEqual([]);

  const added = await run("model", "add", "sentence-transformers/all-MiniLM-L6-v2", "--name", "minilm");
  if (/Hugging Face refused|could not be reached|hub gave no listing/.test(added.stderr))
    skip(added.json.error.message);
  onTestFinished(async () => {
    await airlab(["down"]);
    await run("model", "remove", "minilm");
  });
  expect([added.exitCode, added.json.warnings], added.stderr).toEqual([0, []]);
  const { hits, searched } = (await ask()).json;
  expect([hits[0].file, searched.embeddings]).toEqual([`${workspace}/docs/power.md`, "minilm:latest"]);
  expect((await run("lookup", "blocking assignment")).stderr).toContain("--index");

  expect((await run("web", "--no-open")).json.error.message).toBe("The lab has no model.");
  expect((await run("eval")).json.error.message).toBe("The lab has no model.");
  expect((await run("model", "check", "minilm")).json.error.message).toContain("cannot chat");
  const { entries } = (await run("journal")).json;
  expect(entries.filter(({ kind }) => kind === "attempt")).toEqual([]);
});
