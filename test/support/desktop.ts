import { createHash } from "node:crypto";
import { once } from "node:events";
import { realpathSync } from "node:fs";
import { createServer, request } from "node:http";
import { connect } from "node:net";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { onTestFinished } from "vitest";
import { folderWith } from "./folders.ts";

const sha256 = (path) => createHash("sha256").update(path).digest("hex");

/** Where Docker Desktop's virtual machine has a path of the host. */
export const IN_MACHINE = {
  mac: (path) => `/host_mnt${realpathSync(path)}`,
  wsl: (path) => `/run/desktop/mnt/host/wsl/docker-desktop-bind-mounts/Debian/${sha256(path)}`,
};

/** The labels in which Docker Desktop keeps what it was asked to mount. */
export function desktopLabels(mounts) {
  return Object.fromEntries(
    mounts.flatMap(({ Source, Target }, index) =>
      Object.entries({ Source, SourceKind: "hostFile", Target }).map(([field, value]) => [
        `desktop.docker.io/mounts/${index}/${field}`,
        value,
      ]),
    ),
  );
}

/**
 * A stand-in for Docker Desktop, in front of a real engine, until the test ends. It reports each bind's source as
 * `inMachine` gives it, with Desktop's labels in the list only. Returns its address.
 */
export async function desktopBefore(address, inMachine, system = "Docker Desktop") {
  const socketPath = address.replace("unix://", "");
  const binds = ({ Mounts }) => Mounts.filter(({ Type }) => Type === "bind");
  const move = (container) => {
    for (const mount of binds(container)) mount.Source = inMachine(mount.Source) ?? mount.Source;
  };
  const label = (container) => {
    const shared = binds(container).filter(({ Source }) => inMachine(Source));
    Object.assign(
      container.Labels,
      desktopLabels(shared.map(({ Source, Destination }) => ({ Source, Target: Destination }))),
    );
  };
  const edits = [
    [/\/info$/, (info) => Object.assign(info, { OperatingSystem: system })],
    [/\/containers\/json$/, (list) => list.map((container) => [label(container), move(container)])],
    [/\/containers\/[^/]+\/json$/, move],
  ];

  const server = createServer((asked, reply) => {
    const { method, headers, url: path } = asked;
    const onward = request({ socketPath, method, headers, path, agent: false }, async (answer) => {
      const [, edit] = edits.find(([route]) => route.test(path.split("?")[0])) ?? [];
      if (!edit || answer.statusCode !== 200) {
        reply.writeHead(answer.statusCode, answer.headers).flushHeaders();
        return answer.pipe(reply);
      }
      const body = JSON.parse(await text(answer));
      edit(body);
      reply.writeHead(200, { "content-type": "application/json" }).end(JSON.stringify(body));
    });
    asked.pipe(onward.on("error", () => reply.destroy()));
    reply.on("close", () => onward.destroy());
  }).on("upgrade", ({ method, url, headers }, client, head) => {
    const engine = connect({ path: socketPath, allowHalfOpen: true });
    const lines = Object.entries(headers).map(([name, value]) => `${name}: ${value}\r\n`);
    engine.write(`${method} ${url} HTTP/1.1\r\n${lines.join("")}\r\n`);
    engine.write(head);
    for (const [from, to] of [
      [client, engine],
      [engine, client],
    ])
      from.on("error", () => to.destroy()).pipe(to);
  });
  const socket = join(folderWith(), "desktop.sock");
  await once(server.listen(socket), "listening");
  onTestFinished(() => server.close().closeAllConnections());
  return `unix://${socket}`;
}
