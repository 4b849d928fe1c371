import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { openLab } from "../../../src/host/provision/lab-file/lab-file.ts";
import { addModel } from "../../../src/host/provision/models/add.ts";
import { findCandidates } from "../../../src/host/work/eval/models.ts";
import { manifestPath } from "../../../src/shared/model/store-paths.ts";
import { folderWith, labFolder } from "../../support/folders.ts";
import { modelServer } from "../../support/model-server.ts";
import { testGguf } from "../../support/models.ts";
import { jobOnNewHome } from "../../support/own-home.ts";

const labWith = (more = "") => openLab(join(labFolder({ "lab.yaml": (text) => text + more }), "lab.yaml"));
const refusal = (exitCode, message) => ({ exitCode, message: expect.stringMatching(message) });
const STATUS = { unlisted: 200, broken: 500 };

async function server(listed = ["One:latest", "two"]) {
  const { url, close } = await modelServer((response, { url: path, body }) => {
    if (path === "/api/tags") return response.end(JSON.stringify({ models: [{ name: "two:latest", digest: "d2" }] }));
    if (path === "/v1/models") return response.end(JSON.stringify({ data: listed.map((id) => ({ id })) }));
    response.writeHead(STATUS[JSON.parse(body).model] ?? 404).end("{}");
  });
  const job = jobOnNewHome();
  const find = async (...names) => findCandidates(job, await labWith(), names, { endpoint: url, silenceMs: 5000 });
  return { url, close, job, find };
}

test("an endpoint's models are found in any letter case, once each, and an unlisted one if it answers", async () => {
  const { find, job } = await server();
  const found = await find("one", "One:latest", "two", "unlisted");
  expect(found.map(({ model }) => model)).toEqual(["One:latest", "two", "unlisted"]);
  expect(job.events.at(-1).text).toMatch(/does not list "unlisted"/);
  expect(await (await server(["only"])).find()).toMatchObject([{ model: "only" }]);
});

test("a wrong name is bad input, and a failing or dead server is not", async () => {
  const { find, close } = await server();
  await expect(find("two", "twa")).rejects.toMatchObject({ exitCode: 2, remedy: 'Did you mean "two"?' });
  await expect(find("big:cloud")).rejects.toMatchObject(refusal(2, /may not use/));
  await expect(find()).rejects.toMatchObject(refusal(2, /No model is named/));
  await expect(find("broken")).rejects.toMatchObject(refusal(3, /answered 500/));
  close();
  await expect(find("two")).rejects.toMatchObject(refusal(3, /gave no answer/));
  await expect(find()).rejects.toMatchObject(refusal(3, /lists no model/));
});

test("the Ollama in lab.yaml gives digests, and only the models listed there may be used", async () => {
  const { url, job } = await server();
  const lab = await labWith(`server:\n  url: ${url}\n  models: [two]\n`);
  expect(await findCandidates(job, lab, [], {})).toEqual([{ model: "two", digest: "d2", server: `${url}/v1` }]);
  await expect(findCandidates(job, lab, ["unlisted"], {})).rejects.toMatchObject(refusal(2, /may not use/));
});

test("a model of the lab has its digest, and must be there and whole", async () => {
  const [job, lab] = [jobOnNewHome(), await labWith()];
  const find = (...names) => findCandidates(job, lab, names, {});
  await expect(find("tiny")).rejects.toMatchObject(refusal(2, /has no model/));
  await addModel(job, lab, join(folderWith({ "tiny.gguf": await testGguf({}) }), "tiny.gguf"), {});
  expect(await find("Tiny")).toEqual([{ model: "tiny:latest", digest: expect.stringMatching(/^sha256:/) }]);
  await expect(find("tony")).rejects.toMatchObject(refusal(2, /not one of the lab's/));
  const manifest = join(job.home.models, manifestPath("torn:latest"));
  mkdirSync(dirname(manifest), { recursive: true });
  writeFileSync(manifest, "{");
  await expect(find("torn")).rejects.toMatchObject(refusal(3, /damaged/));
});
