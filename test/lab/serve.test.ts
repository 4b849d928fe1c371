import { once } from "node:events";
import { existsSync, writeFileSync } from "node:fs";
import { request } from "node:http";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { expect, onTestFinished, test } from "vitest";
import { claimSocket, serveModels } from "../../src/host/work/serve/serve.ts";
import { airlab, until } from "../support/cli.ts";
import { folderWith } from "../support/folders.ts";
import { TEST_HOME, testJob } from "../support/home.ts";
import { testGguf } from "../support/models.ts";
import { post } from "../support/relay.ts";
import { testSite } from "../support/site.ts";

const SAYS = "All is shared.";

test("a model lab answers another lab's chat through its socket, and nothing but inference", async () => {
  const cwd = folderWith({ "tiny.gguf": await testGguf({ says: SAYS }) });
  expect((await airlab(["model", "add", "tiny.gguf"], { cwd })).exitCode).toBe(0);
  const [{ site }, stop] = [await testSite(), new AbortController()];
  const socketPath = await claimSocket(site, join(folderWith(), "model.sock"));
  const job = testJob(TEST_HOME, stop.signal);
  const serving = serveModels(job, site, socketPath);
  onTestFinished(() => stop.abort() ?? serving);
  await Promise.race([serving, until(() => job.events.some((event) => event.text?.startsWith("Serving")))]);
  for (const taken of [socketPath, join(cwd, "tiny.gguf")])
    await expect(claimSocket(site, taken)).rejects.toThrow("is taken");

  async function ask(path, body) {
    const [reply] = await once(request({ socketPath, path, method: "POST" }).end(JSON.stringify(body)), "response");
    return `${reply.statusCode} ${await text(reply)}`;
  }
  // Larger than any window of the stream that carries it.
  const chat = {
    model: "tiny",
    messages: [{ role: "user", content: "Hello" }],
    options: { padding: "x".repeat(12e6) },
  };
  for (const answer of await Promise.all([1, 2, 3].map(() => ask("/api/chat", chat))))
    expect(answer).toMatch(/^200 .*All is shared.*"done":true/s);
  for (const path of ["/api/pull", "/api/create", "/api/generate"]) expect(await ask(path, chat)).toMatch(/^403/);

  writeFileSync(join(cwd, "lab.yaml"), `server:\n  url: unix://${socketPath}\n  models: [tiny]\n`);
  const { stdout } = await airlab(["exec", "--", ...post("/v1/chat/completions", "tiny")], { cwd });
  expect(stdout).toMatch(/^200 .*All is shared.*\[DONE\]/s);
  stop.abort();
  await serving;
  expect(existsSync(socketPath)).toBe(false);
});
