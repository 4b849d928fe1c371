import { once } from "node:events";
import { createServer, request } from "node:http";
import { connect } from "node:net";
import { text } from "node:stream/consumers";
import { describe, expect, onTestFinished, test } from "vitest";
import { $ } from "zx";
import { servePage } from "../../src/host/work/web/server.ts";

const INDEX = "<html><head><script>theme()</script><script src='/app.js'></script></head></html>";

/** The page, before a lab that answers as `reply` does. */
async function pageWith(reply = (_, response) => response.end("{}")) {
  const asked = [];
  const lab = createServer((request, response) => reply(asked[asked.push(request) - 1], response));
  lab.on("upgrade", (request, socket) => socket.end(`HTTP/1.1 302 Found\r\nLocation: /${asked.push(request)}\r\n\r\n`));
  await once(lab.listen(0, "127.0.0.1"), "listening");
  const files = new Map(Object.entries({ "/index.html": Buffer.from(INDEX), "/app.js": Buffer.from("own()") }));
  const page = await servePage({
    files,
    port: 0,
    start: "/start",
    connect: () => connect(lab.address().port, "127.0.0.1"),
  });
  onTestFinished(() => [page.close(), lab.close().closeAllConnections()]);
  const key = new URL(page.url).searchParams.get("key");
  const cookie = `other=1; airlab-${page.port}=${key}`;
  async function get(path, headers = {}) {
    const sent = request({ host: "127.0.0.1", port: page.port, path, headers: { cookie, ...headers } }).end();
    const [response] = await once(sent, "response");
    return { status: response.statusCode, headers: response.headers, body: await text(response) };
  }
  return { ...page, key, asked, get };
}

describe("who gets in", () => {
  test("the secret buys a cookie, and leaves the address", async () => {
    const { get, key } = await pageWith();
    const { status, headers } = await get(`/?key=${key}`, { cookie: "" });
    expect([status, headers.location]).toEqual([303, "/start"]);
    expect(headers["set-cookie"][0]).toMatch(/HttpOnly; SameSite=Strict/);
  });

  test.each([
    ["no secret", () => ({ cookie: "" }), 401],
    ["a wrong secret", ({ port }) => ({ cookie: `airlab-${port}=${"x".repeat(32)}` }), 401],
    ["a rebound name", ({ port }) => ({ host: `rebound.invalid:${port}` }), 403],
    ["another origin", () => ({ origin: "http://127.0.0.1:1" }), 403],
    ["an opaque origin", () => ({ origin: "null" }), 403],
    ["a page on another port", () => ({ "sec-fetch-site": "same-site" }), 403],
  ])("not %s", async (_, headers, status) => {
    const page = await pageWith();
    for (const path of ["/", "/app.js", "/session", "/?key=wrong"])
      expect((await page.get(path, headers(page))).status).toBe(status);
    expect((await page.get("/pty", { ...headers(page), connection: "Upgrade", upgrade: "websocket" })).status).toBe(
      403,
    );
    expect(page.asked).toEqual([]);
  });

  test.skipIf(process.getuid() !== 0)(
    "not another account, even with the secret (skipped unless run as root)",
    async () => {
      const { port, key } = await pageWith();
      const line = `exec 3<>/dev/tcp/127.0.0.1/${port}; printf 'GET /?key=${key} HTTP/1.0\\r\\nHost: 127.0.0.1:${port}\\r\\n\\r\\n' >&3; cat <&3`;
      expect(`${await $({ cwd: "/" })`setpriv --reuid 65534 bash -c ${line}`}`).toContain("another account's");
      expect(`${await $`bash -c ${line}`}`).toContain("303");
    },
  );

  test("a port that is taken is named", async () => {
    const { port } = await pageWith();
    await expect(servePage({ files: new Map(), port, start: "/" })).rejects.toThrow(`Port ${port} cannot be used`);
  });
});

describe("what a hostile lab can give the browser", () => {
  const hostile = (status) => (_, response) =>
    response
      .writeHead(status, {
        ...{ "content-type": "text/html", location: "http://away.invalid", refresh: "0;url=http://away.invalid" },
        ...{ link: "<http://away.invalid>; rel=preconnect", "set-cookie": "a=away.invalid", nel: "away.invalid" },
        "content-security-policy": "report-uri http://away.invalid",
      })
      .end("<script>leak()</script>");

  test("no page, script, style or picture", async () => {
    const { get, asked } = await pageWith(hostile(200));
    for (const use of ["script", "worker", "serviceworker", "style", "image", "object"])
      expect((await get("/file/content", { "sec-fetch-dest": use })).status).toBe(404);
    expect((await get("/app.js", { "sec-fetch-dest": "script" })).body).toBe("own()");
    const outer = await get('/a"><script>x</script>?b="', { "sec-fetch-dest": "document" });
    expect(outer.body).toMatch(/<iframe title="OpenCode" sandbox="[^"]*" src="\/[^"<>/][^"<>]*"><\/iframe>/);
    expect((await get("//away.invalid/x", { "sec-fetch-dest": "document" })).body).toContain('src="/away.invalid/x?');
    const inner = await get("/any", { "sec-fetch-dest": "iframe" });
    expect(inner.body).toContain("airlab-guard.js");
    expect(inner.headers["content-security-policy"]).toMatch(
      /default-src 'none'.*'sha256-[^']+';.*connect-src 'self' data: blob:;/,
    );
    expect(asked).toEqual([]);
  });

  test.each([200, 404, 302, 307])("no header of its own, in a %i", async (status) => {
    const { get, asked, key } = await pageWith(hostile(status));
    const reply = await get("/session", { "x-opencode-directory": "/workspace" });
    expect(reply.status).toBe(status >= 300 && status < 400 ? 502 : status);
    expect(JSON.stringify(reply.headers)).not.toMatch(/away\.invalid|text\/html/);
    expect(asked[0].headers["x-opencode-directory"]).toBe("/workspace");
    expect(JSON.stringify(asked[0].headers)).not.toContain(key);
  });

  test("no answer to a WebSocket but the switch", async () => {
    const { get, asked } = await pageWith();
    await expect(get("/pty", { connection: "Upgrade", upgrade: "websocket" })).rejects.toThrow(/hang up|ECONNRESET/);
    expect(asked).toHaveLength(1);
  });
});
