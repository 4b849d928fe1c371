import { existsSync } from "node:fs";
import { expect, test } from "vitest";
import { withThrowawayLab } from "../../src/host/lab/throwaway.ts";
import { folderWith } from "../support/folders.ts";
import { modelServer } from "../support/model-server.ts";
import { ANSWER, labWithServer, post, streamAnswer } from "../support/relay.ts";
import { testSite } from "../support/site.ts";

test("a throwaway lab reaches its endpoint on 11434, and the relay ends with it", async () => {
  const server = await modelServer(streamAnswer);
  const { job, site } = await testSite();
  const folder = await withThrowawayLab(job, site, { endpoint: `${server.url}/v1` }, async (lab) => {
    expect((await lab.boxes.workbench.run(post("/v1/chat/completions"))).stdout).toContain(ANSWER);
    expect((await lab.boxes.workbench.run(post("/api/pull"))).stdout).toMatch(/^403/);
    expect((await lab.boxes.workbench.run(["test", "-e", "/run/relay"])).exitCode).toBe(1);
    expect(lab.facts.map(({ kernel }) => kernel.interfaces)).toEqual([["lo"], ["lo"], ["lo"]]);
    return lab.terms.relay;
  });
  expect(server.requests.map(({ url }) => url)).toEqual(["/v1/chat/completions"]);
  expect(existsSync(folder)).toBe(false);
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
