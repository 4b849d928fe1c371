import { isIP } from "node:net";
import { Readable } from "node:stream";
import { setImmediate } from "node:timers/promises";
import ipaddr from "ipaddr.js";
import { getExtensionData, readTlsClientHello } from "read-tls-client-hello";

/** What a client says first. */
export interface Greeting {
  detail?: "tls" | "http" | "ssh" | "proxy";
  /** Whom it wants to speak to: a name or an address. */
  target?: string;
  /** For a proxy, the target's port. */
  port?: number;
}

export const MAX_GREETING_BYTES = 17 * 1024;
const TLS_HANDSHAKE = 0x16;
const HTTP_REQUEST = /^([A-Z]{3,12}) (\S+) HTTP\/\d/;

/** False while more bytes could still tell the name. */
export function isComplete(bytes: Buffer): boolean {
  if (bytes.length >= MAX_GREETING_BYTES) return true;
  if (bytes[0] === TLS_HANDSHAKE) return bytes.length >= 5 && bytes.length >= 5 + bytes.readUInt16BE(3);
  const text = bytes.toString("latin1");
  return /^[A-Z]{0,12}$|^[A-Z]{3,12} /.test(text) ? /\n\r?\n/.test(text) : true;
}

/** A SOCKS 5 client names its target only after this offer of ways to log in is accepted. */
export function isSocksOffer(bytes: Buffer): boolean {
  return bytes[0] === 5 && bytes.length > 2 && bytes.length === 2 + bytes.readUInt8(1);
}

/** Never throws. Only the target is kept: a path, a header or a password could be a secret. */
export async function parseGreeting(bytes: Buffer): Promise<Greeting> {
  if (bytes[0] === TLS_HANDSHAKE) return { detail: "tls", target: await serverName(bytes) };
  if (bytes[0] === 5 && isSocksOffer(bytes.subarray(0, 2 + (bytes[1] ?? 0)))) {
    return { detail: "proxy", ...socks5Target(bytes.subarray(2 + bytes.readUInt8(1))) };
  }
  if (bytes[0] === 4 && bytes[1] === 1 && bytes.length > 8 && bytes.at(-1) === 0) {
    const [, name] = bytes.toString("latin1", 8).split("\0");
    return { detail: "proxy", target: name || bytes.subarray(4, 8).join("."), port: bytes.readUInt16BE(2) };
  }
  const text = bytes.toString("latin1");
  if (text.startsWith("SSH-")) return { detail: "ssh" };
  const [, method, path] = HTTP_REQUEST.exec(text) ?? [];
  if (!path) return {};
  if (method === "CONNECT") return { detail: "proxy", ...authority(path, 443) };
  const [, scheme, absolute] = /^(\w+):\/\/([^/?#]*)/.exec(path) ?? [];
  if (absolute !== undefined) return { detail: "proxy", ...authority(absolute, scheme === "https" ? 443 : 80) };
  return { detail: "http", target: authority(/\nhost:([^\r\n]*)/i.exec(text)?.[1]?.trim() ?? "", 80).target };
}

/** Puts a target in the field that fits it. */
export function placeOf(target: string | undefined): { host?: string; address?: string } {
  if (!target) return {};
  return isIP(target) ? { address: target } : { host: target.toLowerCase().slice(0, 255) };
}

function authority(text: string, defaultPort: number): Greeting {
  const place = text.slice(text.lastIndexOf("@") + 1);
  const port = /:(\d{1,5})$/.exec(place);
  const target = place.slice(0, port?.index).replace(/^\[(.*)\]$/, "$1");
  return { target: target || undefined, port: port ? Number(port[1]) : defaultPort };
}

function socks5Target(request: Buffer): Greeting {
  const isName = request[3] === 3;
  const target = request.subarray(isName ? 5 : 4, -2);
  const size = isName ? request[4] : request[3] === 1 ? 4 : 16;
  if (!size || target.length !== size) return {};
  return {
    target: isName ? target.toString("latin1") : ipaddr.fromByteArray([...target]).toString(),
    port: request.readUInt16BE(request.length - 2),
  };
}

async function serverName(bytes: Buffer): Promise<string | undefined> {
  const stream = Readable.from(bytes, { objectMode: false }).on("error", () => {});
  const name = readTlsClientHello(stream).then((hello) => getExtensionData(hello, "sni")?.serverName);
  // The reader can wait for ever on a cut-off hello. With all bytes in memory, it needs no turn of the event loop.
  return Promise.race([name.catch(() => undefined), setImmediate(undefined)]);
}
