import type { IncomingMessage } from "node:http";
import Dockerode from "dockerode";

/** A Docker or Podman that has answered. */
export interface Engine {
  docker: Dockerode;
  kind: "docker" | "podman";
  version: string;
  /** In the form that DOCKER_HOST takes. */
  address: string;
  /** Root in its containers is an ordinary user on the host. */
  isRootless: boolean;
  /** airlab started it, under AIRLAB_HOME. */
  isPrivate: boolean;
}

const ANSWER_WITHIN_MS = 15_000;
/** A private engine that does not answer is restarted, which ends every run on it. It may only be busy. */
const PRIVATE_WITHIN_MS = 90_000;

/** Rejects, with the reason, unless an engine that can run the lab answers on this socket. */
export async function connect(address: string, isPrivate = false): Promise<Engine> {
  if (!/^(unix:\/\/)?\//.test(address)) {
    throw new Error("only a Unix socket will do, since the lab mounts folders of this machine");
  }
  const socketPath = address.replace("unix://", "");
  // Left to itself, dockerode would mix in DOCKER_HOST and its TLS settings.
  const unset = { host: undefined, port: undefined, ca: undefined, cert: undefined, key: undefined };
  const docker = new Dockerode({ ...unset, socketPath, protocol: "http" });
  const abortSignal = AbortSignal.timeout(isPrivate ? PRIVATE_WITHIN_MS : ANSWER_WITHIN_MS);
  const ask = <T>(path: string, isStream = false) =>
    new Promise<T>((resolve, reject) => {
      const request = { path, method: "GET", abortSignal, isStream, statusCodes: { 200: true } };
      docker.modem.dial(request, (error, answer) => (error ? reject(error) : resolve(answer as T)));
    });
  const common = { docker, address: `unix://${socketPath}`, isPrivate };
  if (isPrivate) {
    // To answer /version or /info, Podman runs the host's package manager, which would slow every command.
    const { headers } = (await ask<IncomingMessage>("/_ping", true)).resume();
    return {
      ...common,
      kind: "podman",
      version: `${headers["libpod-api-version"]}`,
      isRootless: process.getuid?.() !== 0,
    };
  }
  const { Version, Os, Components } = await ask<Dockerode.DockerVersion>("/version");
  if (Os !== "linux") throw new Error(`it runs ${Os} containers, not Linux ones`);
  const kind = Components?.some(({ Name }) => Name.includes("Podman")) ? "podman" : "docker";
  const { SecurityOptions } = await ask<{ SecurityOptions?: string[] }>("/info");
  return { ...common, kind, version: Version, isRootless: SecurityOptions?.includes("name=rootless") ?? false };
}

export function describeEngine({ kind, version, isRootless, isPrivate }: Engine): string {
  return `${isPrivate ? "private " : ""}${kind === "podman" ? "Podman" : "Docker"} ${version}${isRootless ? ", rootless" : ""}`;
}

export function statusOf(error: unknown): number | undefined {
  return (error as { statusCode?: number } | undefined)?.statusCode;
}

/** Resolves to undefined when the engine has no such image or container. */
export async function ifFound<T>(request: Promise<T>): Promise<T | undefined> {
  try {
    return await request;
  } catch (error) {
    if (statusOf(error) === 404) return undefined;
    throw error;
  }
}
