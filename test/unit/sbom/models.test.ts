import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { buildGgufHeader, GGUFValueType, gguf } from "@huggingface/gguf";
import { beforeEach, expect, test, vi } from "vitest";
import { asset } from "../../../src/host/assets.ts";
import { openLab } from "../../../src/host/provision/lab-file/lab-file.ts";
import { addModel } from "../../../src/host/provision/models/add.ts";
import { formatManifest, Type } from "../../../src/host/provision/models/manifest.ts";
import { recordModel } from "../../../src/host/provision/models/record.ts";
import { restoreModels } from "../../../src/host/provision/models/restore.ts";
import { blobsOf } from "../../../src/host/provision/models/store.ts";
import { modelLicence } from "../../../src/host/transfer/bundle/sbom/model-licence.ts";
import { hashOf } from "../../../src/shared/system/hash.ts";
import { folderWith, labFolder, read } from "../../support/folders.ts";
import { testJob } from "../../support/home.ts";
import { ollamaModel, startHub, startRegistry } from "../../support/model-servers.ts";
import { tinyLlama } from "../../support/models.ts";

const [WEIGHTS, APACHE] = [tinyLlama(4096), read(asset("LICENSE"))];
const CARD = "---\nlicense: apache-2.0\n---\n";
let [job, lab] = [];
beforeEach(async () => {
  [job, lab] = [testJob(folderWith()), await openLab(join(labFolder(), "lab.yaml"))];
  vi.stubEnv("no_proxy", "127.0.0.1");
});

const licenceOf = async (source) => modelLicence(job.home.models, await addModel(job, lab, source));
const namesIn = ({ choices }) => choices.map(({ license }) => license.id ?? license.name);
const onHub = async (files) => vi.stubEnv("HF_ENDPOINT", (await startHub({ "t.gguf": WEIGHTS, ...files })).url);

async function ggufFile(fields) {
  const file = join(folderWith({ "m.gguf": WEIGHTS, LICENSE: APACHE }), "m.gguf");
  const parsed = await gguf(file, { allowLocalFile: true, typedMetadata: true });
  const more = Object.entries(fields).map(([key, value]) => [key, { type: GGUFValueType.STRING, value }]);
  const metadata = { ...parsed.typedMetadata, ...Object.fromEntries(more) };
  const header = Buffer.from(await (await buildGgufHeader(new Blob([WEIGHTS]), metadata, parsed)).arrayBuffer());
  writeFileSync(file, Buffer.concat([header, WEIGHTS.subarray(Number(parsed.tensorDataOffset))]));
  return file;
}

test.each([
  [{ "general.license": "mit" }, "mit"],
  [{ "general.license": "other", "general.license.name": "acme-research" }, "acme-research"],
])("a GGUF file states its licence in its header: %j", async (fields, name) => {
  const licence = await licenceOf(await ggufFile(fields));
  expect([namesIn(licence), licence.source]).toEqual([[name], expect.stringContaining("general.license in models/")]);
});

test("one that does not says why, and a licence file beside it does not count", async () => {
  const licence = await licenceOf(await ggufFile({}));
  expect([namesIn(licence), licence.unknown]).toEqual([["NOASSERTION"], expect.stringContaining("no licence layer")]);
});

test.each([
  ["a standard text", APACHE, ["Apache-2.0"]],
  ["one with a rider", `${APACHE}\nNot for chip design.`, ["Apache-2.0", expect.stringMatching(/^See models\/blobs/)]],
  ["the makers' own", "\nACME COMMUNITY LICENSE\nBe good.", ["ACME COMMUNITY LICENSE", expect.stringMatching(/^See /)]],
])("an Ollama model's licence layer: %s", async (_, text, names) => {
  vi.stubEnv("AIRLAB_MODEL_REGISTRY", (await startRegistry(ollamaModel(WEIGHTS, { licence: text }))).url);
  const licence = await licenceOf("tiny:1b");
  expect([namesIn(licence), "unknown" in licence]).toEqual([names, names.length > 1]);
});

test("a hub's card and licence file travel with the model, and are fetched again with it", async () => {
  await onHub({
    "README.md": CARD,
    LICENSE: APACHE,
    "data/LICENSE": "Another thing's.",
    COPYING: "x".repeat(2 ** 20 + 1),
  });
  const model = await addModel(job, lab, "acme/Tiny");
  const other = testJob(folderWith());
  expect((await restoreModels(other, lab)).fetched).toEqual([model.name]);
  expect(namesIn(await modelLicence(other.home.models, model))).toEqual(["apache-2.0", "Apache-2.0"]);
});

test("a model that was locked without its licence is still fetched as it was", async () => {
  await onHub({ "README.md": CARD });
  const model = await addModel(job, lab, "acme/Tiny");
  const blobs = model.blobs.filter(({ type }) => type !== Type.licence);
  expect(blobs).toHaveLength(model.blobs.length - 1);
  const text = formatManifest(blobs);
  const old = { ...model, blobs, manifest: { hash: hashOf(text), bytes: text.length } };
  await recordModel(lab, model.name, old);
  const other = testJob(folderWith());
  expect((await restoreModels(other, lab)).missing).toEqual([]);
  expect(await blobsOf(other.home.models, model.name)).toEqual(blobs);
  expect((await modelLicence(other.home.models, old)).unknown).toContain("add the model again");
});
