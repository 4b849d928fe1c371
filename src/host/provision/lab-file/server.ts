import type { Duplex } from "node:stream";
import * as z from "zod";
import { badInput } from "../../../shared/error.ts";

export const apiSchema = z.enum(["ollama", "openai"], "Write ollama, or openai for any other server.");
export type Api = z.output<typeof apiSchema>;

/** The one server that a relay leads to. */
export interface Upstream {
  /** The base of its OpenAI-compatible routes, such as http://127.0.0.1:11434/v1, or its socket, as unix:/PATH. */
  url: string;
  /** Ollama also gets its own chat route, which can set the context and refuse a prompt that does not fit. */
  api: Api;
  /** The models that the lab may ask for. Without it, any that is not one of Ollama's cloud models. */
  models?: string[];
  /** Sent as a bearer token. It never enters the lab. */
  key?: string;
  /** Opens a connection, for a server that no address leads to. */
  connect?(): Duplex;
}

const URL_FORM =
  "Write the server's address, such as http://127.0.0.1:11434 or unix:/run/airlab/model.sock, with no user name, password, ? or #.";
const NAMES = { error: "List the models that the lab may use there, such as [qwen3-coder:30b]." };

/** Ollama passes a request for such a model on to its makers. */
export const isCloudModel = (name: string): boolean => /[:-]cloud\s*(@.*)?$/i.test(name);

/** The path in an address of the form unix:/PATH. A socket's may have only 107 bytes. */
export function socketOf(url: string): string | undefined {
  const [, path] = /^unix:\/*(\/[^/\p{Cc}]\P{Cc}*)$/iu.exec(url.trim()) ?? [];
  return path && Buffer.byteLength(path) < 108 ? path : undefined;
}

/** An address with no path gets /v1, and one that ends in a route loses it. Undefined if it is no address. */
export function baseUrl(typed: string): string | undefined {
  if (socketOf(typed)) return `unix:${socketOf(typed)}`;
  if (!/^https?:\/\//i.test(typed.trim()) || !URL.canParse(typed)) return undefined;
  const { origin, pathname, username, password, search, hash } = new URL(typed);
  if (username || password || search || hash) return undefined;
  return origin + (pathname.replace(/\/+$/, "").replace(/\/chat\/completions$/, "") || "/v1");
}

/** lab.yaml's `server`. */
export const serverSchema = z.strictObject(
  {
    url: z
      .string({ error: URL_FORM })
      .refine(baseUrl, { error: URL_FORM })
      .overwrite((url) => baseUrl(url) ?? url),
    api: apiSchema.default("ollama"),
    models: z
      .array(
        z
          .string(NAMES)
          .regex(/^[\w/][\w./:@+-]{0,199}$/, NAMES)
          .refine((name) => !isCloudModel(name), {
            error: "Name a model that runs on that server, not a cloud model.",
          }),
        NAMES,
      )
      .min(1, NAMES),
  },
  { error: 'Put "url: ..." and "models: [...]" on indented lines below it.' },
);
export type ServerConfig = z.output<typeof serverSchema>;

export function declaredUpstream(server: ServerConfig): Upstream {
  return { ...server, key: process.env.AIRLAB_SERVER_KEY?.trim() || undefined };
}

/** The key of lab.yaml's server is not sent to another one. */
export function endpointUpstream(typed: string): Upstream {
  const url = baseUrl(typed);
  if (!url) throw badInput("The endpoint is not an http or https address.", URL_FORM);
  return { url, api: "openai", key: process.env.AIRLAB_ENDPOINT_KEY?.trim() || undefined };
}
