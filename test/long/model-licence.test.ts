import { join } from "node:path";
import { expect, test } from "vitest";
import { airlab } from "../support/cli.ts";
import { folderWith, labFolder, read } from "../support/folders.ts";
import { startHub } from "../support/model-servers.ts";
import { safetensorsModel } from "../support/models.ts";

test("a card's licence goes from a folder or the hub into a model that still runs, and into the SBOM", async () => {
  const [cwd, stick] = [labFolder(), folderWith()];
  const files = { ...safetensorsModel(), "README.md": "---\nlicense: other\nlicense_name: acme-research\n---\n" };
  const env = { HF_ENDPOINT: (await startHub(files)).url };
  const run = async (...args) => (await airlab([...args, "--json"], { cwd, env })).json;
  await run("model", "add", folderWith(files), "--name", "local");
  await run("model", "add", "acme/Tiny", "--name", "hub");
  expect((await run("model", "check", "hub", "--quick")).checks[0]).toMatchObject({ id: "runs", ok: true });

  await run("bundle", stick, "--allow-unaudited");
  const models = JSON.parse(read(join(stick, "sbom.cdx.json"))).components.filter(({ type }) => type.endsWith("model"));
  const licenses = [{ license: { name: "acme-research" } }];
  expect(models).toMatchObject([
    { name: "hub:latest", licenses },
    { name: "local:latest", licenses },
  ]);
});
