import { once } from "node:events";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { createServer } from "node:net";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { findLab } from "../../src/host/lab/lasting.ts";
import { runningRelay } from "../../src/host/lab/relay/lasting.ts";
import { withThrowawayLab } from "../../src/host/lab/throwaway.ts";
import { writeProbeModel } from "../../src/host/provision/models/tiny-gguf.ts";
import { isRunning } from "../../src/host/system/owner.ts";
import { OLLAMA } from "../../src/ollama/start-ollama.ts";
import { PROBE_ANSWER, PROBE_MODEL } from "../../src/shared/model/probe-model.ts";
import { airlab, until } from "../support/cli.ts";
import { folderWith, labFolder } from "../support/folders.ts";
import { testJob } from "../support/home.ts";
import { modelServer } from "../support/model-server.ts";
import { testSite } from "../support/site.ts";

const ANSWER = "An answer from outside";

function streamAnswer(response) {
  const chunk = { choices: [{ index: 0, delta: { role: "assistant", content: ANSWER }, finish_reason: "stop" }] };
  response.writeHead(200, { "content-type": "text/event-stream" });
  response.end(`data: ${JSON.stringify(chunk)}\n\ndata: [DONE]\n\n`);
}

/** A command that posts a chat to a path of the lab's model port, once that is open, and prints what comes back. */
const post = (path, model = "coder") => [
  "node",
  "-e",
  `const body = '{"model":"${model}","stream":true,"messages":[{"role":"user","content":"Say something."}]}';
   const ask = () => fetch("http://127.0.0.1:11434${path}", { method: "POST", body })
     .then(async (reply) => console.log(reply.status, await reply.text()), () => setTimeout(ask, 200));
   ask();`,
];

async function labWithServer(url) {
  const cwd = labFolder({ "lab.yaml": (text) => `${text}server:\n  url: ${url}\n  models: [coder]\n  api: openai\n` });
  const run = (...args) => airlab(args, { cwd });
  expect((await run("lock")).exitCode).toBe(0);
  return { cwd, run };
}

test("a throwaway lab reaches its endpoint on 11434, and the relay ends with it", async () => {
  const server = await modelServer(streamAnswer);
  const { job, site } = await testSite();
  const folder = await withThrowawayLab(job, site, { endpoint: `${server.url}/v1` }, async (lab) => {
    expect((await lab.boxes.workbench.run(post("/v1/chat/completions"))).stdout).toContain(ANSWER);
    expect((await lab.boxes.workbench.run(post("/api/pull"))).stdout).toMatch(/^403/);
    expect((await lab.boxes.workbench.run(["test", "-e", "/run/relay"])).exitCode).toBe(1);
    expect(lab.facts.map(({ kernel }) => kernel.interfaces)).toEqual([["lo"], ["lo"], ["lo"]]);
    return lab.relay;
  });
  expect(server.requests.map(({ url }) => url)).toEqual(["/v1/chat/completions"]);
  expect(existsSync(folder)).toBe(false);
});

test("the bridge carries the relay to a real Ollama", async () => {
  const { job, site } = await testSite();
  const models = folderWith();
  await writeProbeModel(models, 8192);
  vi.stubEnv("AIRLAB_RELAY_BRIDGE", "1");
  onTestFinished(() => vi.unstubAllEnvs());

  // The outside server is the Ollama of another sealed lab, without its gateway.
  await withThrowawayLab(job, site, { models }, async (outside) => {
    await outside.boxes.workbench.run(post("/api/version"));
    const pipe = `const s = require("net").connect(${OLLAMA.port}, "127.0.0.1").on("close", () => process.exit());
      process.stdin.pipe(s).pipe(process.stdout);`;
    const front = createServer((socket) => {
      const options = { input: socket.on("error", () => {}), onOutput: (chunk) => socket.write(chunk) };
      outside.boxes.ollama
        .run(["node", "-e", pipe], options)
        .catch(() => {})
        .then(() => socket.end());
    });
    await once(front.listen(0, "127.0.0.1"), "listening");
    onTestFinished(() => void front.close());

    const server = { url: `http://127.0.0.1:${front.address().port}/v1`, api: "ollama", models: [PROBE_MODEL] };
    const relayed = { ...site, lab: { ...site.lab, config: { ...site.lab.config, server } } };
    await withThrowawayLab(job, relayed, {}, async ({ boxes }) => {
      expect((await boxes.ollama.run(["test", "-S", "/tmp/relay.sock"])).exitCode).toBe(0);
      const { stdout } = await boxes.workbench.run(post("/v1/chat/completions", PROBE_MODEL));
      const chunks = [...stdout.matchAll(/data: (\{.*)/g)].map(([, json]) => JSON.parse(json));
      expect(chunks.map(({ choices }) => choices?.[0].delta.content).join("") || stdout).toContain(PROBE_ANSWER);
      expect((await boxes.workbench.run(post("/api/pull"))).stdout).toMatch(/^403/);
    });
  });
});

test("an audit names the server, tries the relay on a stand-in, and sends the server nothing", async () => {
  const server = await modelServer();
  const { run } = await labWithServer(server.url);
  const { json } = await run("audit", "--json", "--exec", "true", "--workspace", folderWith());
  expect(json.verdict).toBe("air-gapped");
  expect(json.outside).toEqual([expect.stringContaining(server.url)]);
  expect(json.exercised).toContainEqual(expect.objectContaining({ id: "relay", ok: true }));
  expect(server.requests).toEqual([]);
});

test("the relay serves OpenCode from up to down, outlives a crash, and needs lab.yaml's word", async () => {
  const server = await modelServer(streamAnswer);
  const { cwd, run } = await labWithServer(server.url);
  const { home } = testJob();
  onTestFinished(() => run("down"));

  expect((await run("up", "--workspace", folderWith())).stderr).toContain(server.url);
  expect((await run("code", "run", "Hello")).stdout).toContain(ANSWER);
  expect(server.requests.some(({ body }) => JSON.parse(body).tools?.length > 0)).toBe(true);
  const { json: status } = await run("status", "--json");
  expect(status).toMatchObject({ relay: { url: `${server.url}/v1`, running: true }, attempts: [] });
  expect(status.sealed.filter(({ ok }) => !ok)).toEqual([]);

  const crashed = (await runningRelay(home)).stamp;
  process.kill(Number.parseInt(crashed, 10), "SIGKILL");
  await until(() => !isRunning(crashed));
  expect((await run("status")).stdout).toMatch(/Relay .*stopped/);
  // This time as on Docker Desktop.
  await airlab(["exec", "--", "true"], { cwd, env: { AIRLAB_RELAY_BRIDGE: "1" } });
  const { boxes } = await findLab(testJob(), (await testSite()).site.engine);
  await boxes.ollama.run(["sh", "-c", "until test -S /tmp/relay.sock; do sleep 0.2; done"]);
  expect((await boxes.workbench.run(post("/v1/chat/completions"))).stdout).toContain(ANSWER);

  const { stamp } = await runningRelay(home);
  writeFileSync(join(cwd, "lab.yaml"), readFileSync(join(cwd, "lab.yaml"), "utf8").replace(/^server:.*/ms, ""));
  await run("lock");
  const { json: report } = await run("audit", "--json", "--exec", "true");
  expect(report).toMatchObject({ verdict: "leaking", outside: [expect.stringContaining(server.url)] });
  expect(report.sealed.find(({ ok }) => !ok).detail).toContain("a relay that lab.yaml does not declare");

  await run("down");
  expect([isRunning(stamp), existsSync(join(home.root, "relay/lab/relay.sock"))]).toEqual([false, false]);
});
