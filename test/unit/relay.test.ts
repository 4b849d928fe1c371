import { once } from "node:events";
import { statSync } from "node:fs";
import { request } from "node:http";
import { connect } from "node:net";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import fc from "fast-check";
import { describe, expect, onTestFinished, test } from "vitest";
import { assessRelay } from "../../src/host/audit/relay.ts";
import { prepareFolder, withRelay } from "../../src/host/lab/relay/listen.ts";
import { screenRequest } from "../../src/host/lab/relay/screen.ts";
import { relayServer } from "../../src/host/lab/relay/server.ts";
import { analyzeSeal } from "../../src/host/lab/seal/analyze.ts";
import { findSocket } from "../../src/host/lab/seal/sockets.ts";
import { labSchema } from "../../src/host/provision/lab-file/lab-schema.ts";
import { baseUrl, endpointUpstream } from "../../src/host/provision/lab-file/server.ts";
import { parseYaml } from "../../src/shared/text/yaml-file.ts";
import { folderWith } from "../support/folders.ts";
import { modelServer } from "../support/model-server.ts";

const CHAT = "/v1/chat/completions";
const chat = (more = {}) => ({ model: "coder", messages: [{ role: "user", content: "Hello" }], ...more });

async function relayTo(server, more = { models: ["coder"] }) {
  const socketPath = join(folderWith(), "s");
  const relay = relayServer({ url: `${server.url}/v1`, ...more });
  await once(relay.listen(socketPath), "listening");
  onTestFinished(() => void relay.close().closeAllConnections());
  const open = async (method, path, body, headers) => {
    const sent = request({ socketPath, method, path, headers, agent: false }).on("error", () => {});
    return (await once(sent.end(typeof body === "object" ? JSON.stringify(body) : body), "response"))[0];
  };
  const ask = async (...args) => {
    const reply = await open(...args);
    return { status: reply.statusCode, headers: reply.headers, text: await text(reply) };
  };
  return { open, ask, socketPath };
}

describe("the relay", () => {
  test("passes a chat, with the host's key and none of the lab's headers", async () => {
    const server = await modelServer();
    const { ask } = await relayTo(server, { models: ["coder"], key: "secret" });
    const headers = { host: "other.invalid", authorization: "Bearer mine", "x-forwarded-host": "other.invalid" };
    expect(await ask("POST", CHAT, chat(), headers)).toMatchObject({ status: 200, text: "an answer" });
    const [seen] = server.requests;
    expect([seen.url, JSON.parse(seen.body)]).toEqual([CHAT, chat()]);
    expect(seen.headers.authorization).toBe("Bearer secret");
    expect(JSON.stringify(seen.headers)).not.toMatch(/other\.invalid/);
  });

  test("streams, and hangs up on the server when the lab does", async () => {
    const held = [];
    const server = await modelServer((response) => {
      held.push(response);
      response.write("first");
    });
    const reply = await (await relayTo(server)).open("POST", CHAT, chat());
    expect(String((await once(reply, "data"))[0])).toBe("first");
    reply.destroy();
    await once(held[0], "close");
    expect(held[0].writableFinished).toBe(false);
  });

  test("does not make a stream that was cut look whole", async () => {
    const server = await modelServer((response) => response.write("half", () => response.destroy()));
    await expect((await relayTo(server)).ask("POST", CHAT, chat())).rejects.toThrow(/aborted|hang up/);
  });

  test.each([
    ...["pull", "push", "create", "copy", "me", "signout", "blobs/sha256:0", "experimental/web_fetch"].map((name) => [
      "POST",
      `/api/${name}`,
    ]),
    ["DELETE", "/api/delete"],
    ["POST", "/api/chat"],
    ["PUT", CHAT],
    ["POST", `${CHAT}/../../../api/pull`],
    ["POST", `${CHAT}?to=other.invalid`],
    ["POST", `//other.invalid${CHAT}`],
    ["POST", `http://other.invalid${CHAT}`],
  ])("refuses %s %s", async (method, path) => {
    const server = await modelServer();
    expect((await (await relayTo(server)).ask(method, path, method === "DELETE" ? undefined : chat())).status).toBe(
      403,
    );
    expect(server.requests).toEqual([]);
  });

  test("gives Ollama its own chat route, under the same rules", async () => {
    const server = await modelServer();
    const { ask } = await relayTo(server, { api: "ollama", models: ["coder"] });
    const body = chat({ options: { num_ctx: 8192 }, truncate: false });
    expect((await ask("POST", "/api/chat", { ...body, keep_alive: 0 })).text).toBe("an answer");
    expect(JSON.parse((await ask("POST", "/api/chat", chat({ model: "other" }))).text).error).toMatch(/not among/);
    expect((await ask("POST", "/api/pull", chat())).status).toBe(403);
    expect(server.requests.map((seen) => [seen.url, JSON.parse(seen.body)])).toEqual([["/api/chat", body]]);
  });

  test("says what to write when the server is not Ollama", async () => {
    const server = await modelServer((response) => response.writeHead(404).end("Not Found"));
    const { ask } = await relayTo(server, { api: "ollama", models: ["coder"] });
    expect((await ask("POST", "/api/chat", chat())).text).toContain("api: openai");
  });

  test("opens no tunnel", async () => {
    const [server, other] = [await modelServer(), await modelServer()];
    const socket = connect((await relayTo(server)).socketPath);
    socket.write(`CONNECT ${new URL(other.url).host} HTTP/1.1\r\n\r\nGET / HTTP/1.0\r\n\r\n`);
    expect(await text(socket)).toBe("");
    expect([...server.requests, ...other.requests]).toEqual([]);
  });

  test("neither follows a redirect nor shows it", async () => {
    const other = await modelServer();
    const server = await modelServer((response) => response.writeHead(307, { location: other.url }).end());
    const answer = await (await relayTo(server)).ask("POST", CHAT, chat());
    expect(answer).toMatchObject({ status: 502, text: expect.stringContaining("redirect") });
    expect([answer.headers.location, other.requests]).toEqual([undefined, []]);
  });

  test("passes the server's own error, and names a server that is down", async () => {
    const server = await modelServer((response) => response.writeHead(404).end("no such model"));
    const { ask } = await relayTo(server);
    expect(await ask("POST", CHAT, chat())).toMatchObject({ status: 404, text: "no such model" });
    server.close();
    expect(await ask("POST", CHAT, chat())).toMatchObject({ status: 502, text: expect.stringContaining(server.url) });
  });

  test("refuses a request over the limit", async () => {
    const server = await modelServer();
    const answer = await (await relayTo(server)).ask("POST", CHAT, chat({ prompt: "x".repeat(32_000_000) }));
    expect([answer.status, server.requests]).toEqual([413, []]);
  });

  test("lists lab.yaml's models without asking, and an endpoint's by asking", async () => {
    const server = await modelServer((response) => response.end('{"data":[{"id":"a"},{"id":"b:cloud"}]}'));
    const names = async (relay) => JSON.parse((await relay.ask("GET", "/api/tags")).text).models.map((m) => m.name);
    expect([await names(await relayTo(server)), server.requests]).toEqual([["coder"], []]);
    expect(await names(await relayTo(server, {}))).toEqual(["a"]);
    expect(await names(await relayTo(await modelServer(), {}))).toEqual([]);
  });

  test("listens in a folder of any length, closed to other users, and leaves no socket", async () => {
    const parent = join(folderWith(), "設計 ".repeat(20));
    const folder = join(parent, "relay");
    await prepareFolder(folder, "openai");
    const socket = await withRelay(folder, { url: "http://unused.invalid" }, () => findSocket(folder));
    expect(socket).toBe(join(folder, "relay.sock"));
    expect([await findSocket(folder), statSync(parent).mode & 0o777]).toEqual([undefined, 0o700]);
  });
});

describe("a request's body", () => {
  const screen = (body, models) => screenRequest(typeof body === "string" ? body : JSON.stringify(body), { models });
  const showing = (part) => chat({ messages: [{ role: "user", content: [part] }] });

  test.each([
    ["a cloud model", chat({ model: "gpt-oss:120b-cloud" })],
    ["a cloud model in capitals", chat({ model: "glm:CLOUD " })],
    ["an image by address", showing({ type: "image_url", image_url: { url: "http://other.invalid/a.png" } })],
    ["a video", showing({ type: "video_url", video_url: { url: "http://other.invalid/a.mp4" } })],
    ["a tool that the server runs", chat({ tools: [{ type: "mcp", server_url: "http://other.invalid" }] })],
    ["no JSON", "{"],
  ])("is refused for %s", (_, body) => expect(screen(body)).toHaveProperty("refusal"));

  test("names only a model from lab.yaml, however the key is repeated", () => {
    expect(screen(chat({ model: "other" }), ["coder"]).refusal).toMatch(/not among.*coder/);
    const { body } = screen('{"model":"other","model":"coder","Model":"other","kv_transfer_params":{}}', ["coder"]);
    expect(body).toBe('{"model":"coder"}');
  });

  test("keeps tools, calls, results and inline images", () => {
    const body = chat({
      stream: true,
      stream_options: { include_usage: true },
      tools: [{ type: "function", function: { name: "read", parameters: { type: "object" } } }],
      messages: [
        { role: "user", content: [{ type: "image_url", image_url: { url: "data:image/png;base64,AA==" } }] },
        { role: "assistant", content: null, tool_calls: [{ id: "1", function: { name: "read", arguments: "{}" } }] },
        { role: "tool", tool_call_id: "1", content: "see http://other.invalid 回路" },
      ],
    });
    expect(JSON.parse(screen(body).body)).toEqual(body);
  });

  test("is refused or names an allowed model, whatever it is", () => {
    const key = fc.constantFrom("model", "Model", "messages", "tools", "__proto__");
    const bodies = fc.oneof(fc.json(), fc.dictionary(key, fc.oneof(fc.constant("coder"), fc.jsonValue())));
    const holds = (body) => {
      const result = screen(body, ["coder"]);
      return (
        "refusal" in result || (JSON.parse(result.body).model === "coder" && !("Model" in JSON.parse(result.body)))
      );
    };
    fc.assert(fc.property(bodies, holds), { seed: 4 });
  });
});

describe("the server's address", () => {
  test.each([
    ["http://gpu.invalid:11434", "http://gpu.invalid:11434/v1"],
    [" HTTP://GPU.invalid:11434/ ", "http://gpu.invalid:11434/v1"],
    ["https://gpu.invalid/llm/v1/", "https://gpu.invalid/llm/v1"],
    ["http://[::1]:8000/v1/chat/completions", "http://[::1]:8000/v1"],
  ])("%s is %s", (typed, url) => expect(baseUrl(typed)).toBe(url));

  test.each(["gpu.invalid:11434", "file:///etc", "http://me:secret@gpu.invalid", "http://gpu.invalid/?a", ""])(
    "%j is refused",
    (typed) => expect(() => endpointUpstream(typed)).toThrow("not an http or https address"),
  );

  test.each([
    ["server:\n  url: http://gpu.invalid", /server.models is missing/],
    ["server:\n  url: gpu\n  models: [a]", /lab.yaml:2: server.url/],
    ["server:\n  url: http://gpu.invalid\n  models: [a:cloud]", /lab.yaml:3: server.models/],
    ["server:\n  URL: http://gpu.invalid\n  models: [a]", /unknown key "URL"/],
  ])("lab.yaml is refused for %j", (yaml, why) => expect(() => parseYaml(yaml, labSchema, "lab.yaml")).toThrow(why));
});

describe("the seal", () => {
  const relay = { source: "/home/relay/lab", target: "/run/relay", writable: false, hasRelay: true };
  const check = (service, mount, declared) => {
    const empty = { networks: [], namespaces: {}, capabilitiesAdded: [], securityOptions: [], devices: [] };
    return analyzeSeal([{ ...empty, service, mounts: [mount] }], { images: {}, mounts: [], relay: declared }).find(
      ({ id }) => id === "no-host-socket",
    );
  };

  test("allows the declared relay, and says so", () => {
    expect(check("ollama", relay, relay.source)).toMatchObject({ ok: true, detail: expect.stringContaining("relay") });
  });

  test.each([
    ["it is not declared", "ollama", relay, undefined],
    ["it is another folder", "ollama", { ...relay, source: "/other" }, relay.source],
    ["the workbench has it", "workbench", relay, relay.source],
    ["it can be written", "ollama", { ...relay, writable: true }, relay.source],
    ["a second socket lies beside it", "ollama", { ...relay, socket: "/home/relay/lab/b.sock" }, relay.source],
  ])("is broken when %s", (_, ...args) => expect(check(...args).ok).toBe(false));
});

test("the audit's step fails when nothing passes, and when too much does", () => {
  const answers = [{ status: 200, text: "w" }, ...Array(7).fill({ status: 403, text: "" })];
  const good = { word: "w", arrived: [CHAT], answers };
  expect(assessRelay(good).ok).toBe(true);
  expect(assessRelay({ ...good, answers: [] }).ok).toBe(false);
  expect(assessRelay({ ...good, word: "other" }).ok).toBe(false);
  expect(assessRelay({ ...good, arrived: [CHAT, "/api/pull"] }).ok).toBe(false);
  expect(assessRelay({ ...good, answers: answers.with(3, { status: 200, text: "" }) }).ok).toBe(false);
});
