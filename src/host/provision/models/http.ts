import { readFile } from "node:fs/promises";
import { setTimeout as sleep } from "node:timers/promises";
import { rootCertificates } from "node:tls";
import type { Dispatcher, Response } from "undici";
import { AirlabError, badInput, messageOf } from "../../../shared/error.ts";
import { ifPresent } from "../../../shared/system/files.ts";
import type { Job } from "../../job.ts";

const CA_VARIABLES = ["NODE_EXTRA_CA_CERTS", "SSL_CERT_FILE", "REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE"];
const SYSTEM_BUNDLES = ["/etc/ssl/certs/ca-certificates.crt", "/etc/pki/tls/certs/ca-bundle.crt"];

export const NETWORK_REMEDY =
  "Check the network, HTTPS_PROXY and SSL_CERT_FILE, and run this again: a download goes on where it stopped.";

const MAX_WAITS = 5;
const MAX_WAIT_SECONDS = 600;

/** An answer that asking again at once would not change. */
export class Refused extends AirlabError {}

let dispatcher: Promise<Dispatcher> | undefined;

/** Node's own fetch knows neither the proxy variables nor the certificates that a site has installed. */
async function siteDispatcher(): Promise<Dispatcher> {
  const files = new Set([...CA_VARIABLES.flatMap((name) => process.env[name] || []), ...SYSTEM_BUNDLES]);
  const bundles = await Promise.all([...files].map((file) => ifPresent(readFile(file, "utf8"))));
  const tls = { ca: [...rootCertificates, ...bundles.flatMap((text) => text ?? [])] };
  const { EnvHttpProxyAgent } = await import("undici");
  return new EnvHttpProxyAgent({ connect: tls, requestTls: tls, proxyTls: tls, proxyTunnel: false });
}

/** Waits as long as a busy server asks, within a bound, and asks again. */
export async function get(url: string, headers: Record<string, string>, { signal, progress }: Job): Promise<Response> {
  for (let waits = 0; ; waits++) {
    const response = await getOnce(url, headers, signal);
    const seconds = secondsToWait(response);
    if (seconds === undefined) return response;
    await response.body?.cancel();
    const text = `${new URL(url).host} is busy (${response.status}), and asks for a wait of ${seconds} s.`;
    if (waits === MAX_WAITS || seconds > MAX_WAIT_SECONDS)
      throw new Refused(text, "Run this again after that: a download goes on where it stopped.");
    progress({ type: "notice", text });
    await sleep(seconds * 1000, undefined, { signal });
  }
}

/** Retry-After holds seconds or a date. The hub gives the seconds in RateLimit. */
function secondsToWait({ status, headers }: Response): number | undefined {
  if (status !== 429 && status !== 503) return undefined;
  const given = headers.get("retry-after") ?? /;\s*t=(\d+)/.exec(headers.get("ratelimit") ?? "")?.[1] ?? "";
  const seconds = /^\d+$/.test(given) ? Number(given) : (Date.parse(given) - Date.now()) / 1000;
  return Number.isNaN(seconds) ? undefined : Math.max(0, Math.ceil(seconds));
}

/** Follows redirects. As fetch requires, a token is not passed on to another host. */
async function getOnce(url: string, headers: Record<string, string>, signal: AbortSignal): Promise<Response> {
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
