import { randomBytes, timingSafeEqual } from "node:crypto";
import { readFile } from "node:fs/promises";
import type { IncomingMessage } from "node:http";
import type { Socket } from "node:net";
import { ifPresent } from "../../../shared/system/files.ts";

/** Who may use the page: the user's own browser, once it has shown the secret, and only from the page itself. */
export class Gate {
  readonly secret = randomBytes(24).toString("base64url");

  constructor(private readonly port: number) {}

  /** A browser keeps one set of cookies for all ports. */
  get #cookieName(): string {
    return `airlab-${this.port}`;
  }

  get cookie(): string {
    return `${this.#cookieName}=${this.secret}; Path=/; HttpOnly; SameSite=Strict`;
  }

  /** Why a request is not from the page. Another name for this address would be a rebinding of DNS. */
  strangeness({ headers }: Pick<IncomingMessage, "headers">): string | undefined {
    const { host, origin, "sec-fetch-site": site = "none" } = headers;
    if (!["127.0.0.1", "localhost"].some((name) => host === `${name}:${this.port}`))
      return "That is not this page's address.";
    const isOwn = (origin === undefined || origin === `http://${host}`) && (site === "none" || site === "same-origin");
    return isOwn ? undefined : "Another page may not use this one. Paste its address into the browser.";
  }

  isSecret(shown?: string | null): boolean {
    const [given, own] = [Buffer.from(shown ?? ""), Buffer.from(this.secret)];
    return given.length === own.length && timingSafeEqual(given, own);
  }

  hasCookie({ headers }: Pick<IncomingMessage, "headers">): boolean {
    const pairs = (headers.cookie ?? "").split(";").map((pair) => pair.trim().split("="));
    return pairs.some(([name, value]) => name === this.#cookieName && this.isSecret(value));
  }
}

/**
 * Whether Linux says that another account has the far end of a connection. On a shared machine it could read the secret
 * in the browser's command line, or get the cookie by serving another port.
 */
export async function isOtherAccount({ remotePort = 0, localPort = 0 }: Socket): Promise<boolean> {
  const tables = await Promise.all(["tcp", "tcp6"].map((name) => ifPresent(readFile(`/proc/net/${name}`, "utf8"))));
  const [far, near] = [remotePort, localPort].map((port) => `:${port.toString(16).toUpperCase().padStart(4, "0")}`);
  return tables
    .flatMap((table = "") => table.split("\n").map((row) => row.trim().split(/\s+/)))
    .some(
      ([, from, to, , , , , uid]) =>
        from?.endsWith(`${far}`) && to?.endsWith(`${near}`) && uid !== `${process.getuid?.()}`,
    );
}
