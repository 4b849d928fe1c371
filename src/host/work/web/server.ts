import { once } from "node:events";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import type { AddressInfo, Socket } from "node:net";
import { extname } from "node:path";
import type { Duplex } from "node:stream";
import { badInput } from "../../../shared/error.ts";
import { errorCode, readText } from "../../../shared/system/files.ts";
import { asset } from "../../assets.ts";
import { forward, forwardSocket } from "./forward.ts";
import { Gate, isOtherAccount } from "./gate.ts";
import type { PageFiles } from "./page-files.ts";
import { DATA_HEADERS, FRAME_HEADERS, pageHeaders, SANDBOX } from "./policy.ts";

export interface PageServer {
  /** With the secret. */
  url: string;
  port: number;
  close(): void;
}

export interface PageSettings {
  files: PageFiles;
  /** A new connection to OpenCode's server. */
  connect(): Duplex;
  /** The path at which the page starts. */
  start: string;
  /** 0 for any. */
  port: number;
}

const GUARD = "/airlab-guard.js";
const TYPES: Record<string, string> = {
  ".js": "text/javascript",
  ".css": "text/css",
  ".svg": "image/svg+xml",
  ".png": "image/png",
  ".ico": "image/x-icon",
  ".wasm": "application/wasm",
  ".webmanifest": "application/manifest+json",
};

/** Firefox shows no frame that has its parent's very address. */
const frameFor = (path: string): string => `<!doctype html>
<html lang="en"><meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">
<title>OpenCode</title><style>body { margin: 0 } iframe { position: fixed; width: 100%; height: 100%; border: 0 }</style>
<iframe title="OpenCode" sandbox="${SANDBOX}" src="/${path.replace(/^\/+/, "").replace(/[^\w/%=.~?&-]/g, "")}${path.includes("?") ? "&" : "?"}framed"></iframe></html>`;

/** Serves the page on this machine's loopback. Only a script's own calls reach the lab. */
export async function servePage({ files, connect, start, port: asked }: PageSettings): Promise<PageServer> {
  const index = `${files.get("/index.html")}`.replace("<head>", `<head><script src="${GUARD}"></script>`);
  const own = new Map([...files, [GUARD, Buffer.from(await readText(asset("templates", "web-guard.js")))]]);
  const headers = pageHeaders(index);
  const server = createServer();
  await once(server.listen(asked, "127.0.0.1"), "listening").catch((error) => {
    throw badInput(`Port ${asked} cannot be used (${errorCode(error)}).`, "Name another, or leave out --port.");
  });
  const { port } = server.address() as AddressInfo;
  const gate = new Gate(port);
  const others = new Map<Duplex, Promise<boolean>>();
  server.on("connection", (socket: Socket) => {
    others.set(
      socket,
      isOtherAccount(socket).catch(() => true),
    );
    socket.on("error", () => {}).on("close", () => others.delete(socket));
  });
  const strangeness = async (request: IncomingMessage): Promise<string | undefined> =>
    (await (others.get(request.socket) ?? true)) ? "This page is another account's." : gate.strangeness(request);

  async function answer(request: IncomingMessage, response: ServerResponse): Promise<unknown> {
    const send = (status: number, policy: object, type: string, body: string | Buffer): unknown =>
      response.writeHead(status, { ...policy, "content-type": type }).end(body);
    const refuse = (status: number, why: string): unknown => send(status, DATA_HEADERS, "text/plain", `${why}\n`);
    const why = await strangeness(request);
    if (why) return refuse(403, why);
    const { pathname, search, searchParams } = new URL(`http://page${request.url}`);
    if (gate.isSecret(searchParams.get("key")))
      return send(303, { ...DATA_HEADERS, "set-cookie": gate.cookie, location: start }, "text/plain", "");
    if (!gate.hasCookie(request)) return refuse(401, "Open the whole address that `airlab web` printed.");

    const isPage = pathname === "/" || pathname.endsWith(".html") || request.headers.accept?.startsWith("text/html");
    const use = request.headers["sec-fetch-dest"] ?? (isPage ? "document" : "empty");
    if (use === "document") return send(200, FRAME_HEADERS, "text/html; charset=utf-8", frameFor(pathname + search));
    if (use === "iframe") return send(200, headers, "text/html; charset=utf-8", index);
    const file = own.get(pathname);
    if (file) return send(200, headers, TYPES[extname(pathname)] ?? "application/octet-stream", file);
    return use === "empty" ? forward(request, response, connect()) : refuse(404, "The page has no such file.");
  }

  server.on("request", (request, response) => answer(request, response).catch(() => response.destroy()));
  server.on("upgrade", (request, socket) =>
    strangeness(request)
      .then((why) =>
        why || !gate.hasCookie(request)
          ? socket.end("HTTP/1.1 403 Forbidden\r\n\r\n")
          : forwardSocket(request, socket, connect()),
      )
      .catch(() => socket.destroy()),
  );
  return {
    url: `http://127.0.0.1:${port}/?key=${gate.secret}`,
    port,
    close() {
      server.close();
      for (const socket of others.keys()) socket.destroy();
    },
  };
}
