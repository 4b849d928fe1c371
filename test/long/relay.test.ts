import { once } from "node:events";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { createServer } from "node:net";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { findLabs } from "../../src/host/lab/projects.ts";
import { folderOf } from "../../src/host/lab/relay/folders.ts";
import { runningRelay } from "../../src/host/lab/relay/lasting.ts";
import { withThrowawayLab } from "../../src/host/lab/throwaway.ts";
import { writeProbeModel } from "../../src/host/provision/models/tiny-gguf.ts";
import { isRunning } from "../../src/host/system/owner.ts";
import { OLLAMA } from "../../src/ollama/start-ollama.ts";
import { PROBE_ANSWER, PROBE_MODEL } from "../../src/shared/model/probe-model.ts";
import { airlab, until } from "../support/cli.ts";
import { folderWith } from "../support/folders.ts";
import { testJob } from "../support/home.ts";
import { modelServer } from "../support/model-server.ts";
import { ANSWER, labWithServer, post, streamAnswer } from "../support/relay.ts";
import { testSite } from "../support/site.ts";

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

  const folder = folderOf(home, { file: join(cwd, "lab.yaml") });
  const crashed = (await runningRelay(folder)).stamp;
  process.kill(Number.parseInt(crashed, 10), "SIGKILL");
  await until(() => !isRunning(crashed));
  expect((await run("status")).stdout).toMatch(/Relay .*stopped/);
  // This time as on Docker Desktop.
  await airlab(["exec", "--", "true"], { cwd, env: { AIRLAB_RELAY_BRIDGE: "1" } });
  const [{ boxes }] = await findLabs(testJob(), (await testSite()).site.engine);
  await boxes.ollama.run(["sh", "-c", "until test -S /tmp/relay.sock; do sleep 0.2; done"]);
  expect((await boxes.workbench.run(post("/v1/chat/completions"))).stdout).toContain(ANSWER);

  const { stamp } = await runningRelay(folder);
  writeFileSync(join(cwd, "lab.yaml"), readFileSync(join(cwd, "lab.yaml"), "utf8").replace(/^server:.*/ms, ""));
  await run("lock");
  const { json: report } = await run("audit", "--json", "--exec", "true");
  expect(report).toMatchObject({ verdict: "leaking", outside: [expect.stringContaining(server.url)] });
  expect(report.sealed.find(({ ok }) => !ok).detail).toContain("a relay that lab.yaml does not declare");

  await run("down");
  expect([isRunning(stamp), existsSync(join(folder, "relay.sock"))]).toEqual([false, false]);
});
