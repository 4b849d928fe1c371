import { readFile } from "node:fs/promises";
import { rootCertificates } from "node:tls";
import type { Dispatcher, Response } from "undici";
import { AirlabError, badInput, messageOf } from "../../../shared/error.ts";
import { ifPresent } from "../../../shared/system/files.ts";

const CA_VARIABLES = ["NODE_EXTRA_CA_CERTS", "SSL_CERT_FILE", "REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE"];
const SYSTEM_BUNDLES = ["/etc/ssl/certs/ca-certificates.crt", "/etc/pki/tls/certs/ca-bundle.crt"];

export const NETWORK_REMEDY =
  "Check the network, HTTPS_PROXY and SSL_CERT_FILE, and run this again: a download goes on where it stopped.";

let dispatcher: Promise<Dispatcher> | undefined;

/** Node's own fetch knows neither the proxy variables nor the certificates that a site has installed. */
async function siteDispatcher(): Promise<Dispatcher> {
  const files = new Set([...CA_VARIABLES.flatMap((name) => process.env[name] || []), ...SYSTEM_BUNDLES]);
  const bundles = await Promise.all([...files].map((file) => ifPresent(readFile(file, "utf8"))));
  const tls = { ca: [...rootCertificates, ...bundles.flatMap((text) => text ?? [])] };
  const { EnvHttpProxyAgent } = await import("undici");
  return new EnvHttpProxyAgent({ connect: tls, requestTls: tls, proxyTls: tls, proxyTunnel: false });
}

/** Follows redirects. As fetch requires, a token is not passed on to another host. */
export async function get(url: string, headers: Record<string, string>, signal: AbortSignal): Promise<Response> {
  const { fetch } = await import("undici");
  dispatcher ??= siteDispatcher();
  const options = { headers: { "accept-encoding": "identity", ...headers }, signal, dispatcher: await dispatcher };
  return fetch(url, options).catch((error) => {
    signal.throwIfAborted();
    const cause = messageOf(error.cause ?? error) || error.cause?.code;
    throw new AirlabError(`${new URL(url).host} could not be reached: ${cause}`, NETWORK_REMEDY);
  });
}

/** The server that a variable names, without a final slash. */
export function endpoint(variable: string, fallback: string): string {
  const url = process.env[variable]?.trim() || fallback;
  if (/^https?:\/\/[^@]*$/i.test(url) && URL.canParse(url)) return url.replace(/\/+$/, "");
  throw badInput(`${variable} is not an address.`, "Write https://HOST, with no user name or password.");
}
