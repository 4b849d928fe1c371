import type { IncomingMessage } from "node:http";
import Dockerode from "dockerode";
import { showHostPaths } from "./desktop-client.ts";

/** A Docker or Podman that has answered. */
export interface Engine {
  docker: Dockerode;
  kind: "docker" | "podman";
  version: string;
  /** Of the machine that its containers run on, by Debian's name. */
  architecture: string;
  /** In the form that DOCKER_HOST takes. */
  address: string;
  /** Root in its containers is an ordinary user on the host. */
  isRootless: boolean;
  /** airlab started it, under AIRLAB_HOME. */
  isPrivate: boolean;
  /** Its containers run in a virtual machine, which has the host's files at other paths. */
  isDesktop: boolean;
  /** Docker keeps its images in containerd, and not in its classic store. */
  hasContainerdStore: boolean;
}

interface EngineInfo {
  OperatingSystem?: string;
  SecurityOptions?: string[];
  DriverStatus?: [string, string][];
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
      architecture: process.arch === "x64" ? "amd64" : process.arch,
      isRootless: process.getuid?.() !== 0,
      isDesktop: false,
      hasContainerdStore: false,
    };
  }
  const { Version, Os, Arch, Components } = await ask<Dockerode.DockerVersion>("/version");
  if (Os !== "linux") throw new Error(`it runs ${Os} containers, not Linux ones`);
  const kind = Components?.some(({ Name }) => Name.includes("Podman")) ? "podman" : "docker";
  const { OperatingSystem, SecurityOptions, DriverStatus } = await ask<EngineInfo>("/info");
  const isDesktop = OperatingSystem?.startsWith("Docker Desktop") ?? false;
  if (isDesktop) showHostPaths(docker);
  return {
    ...common,
    kind,
    version: Version,
    architecture: Arch,
    isRootless: SecurityOptions?.includes("name=rootless") ?? false,
    isDesktop,
    hasContainerdStore: DriverStatus?.some(([, value]) => value === "io.containerd.snapshotter.v1") ?? false,
  };
}

export function describeEngine({ kind, version, isRootless, isPrivate, isDesktop }: Engine): string {
  const name = `${isPrivate ? "private " : ""}${kind === "podman" ? "Podman" : "Docker"} ${version}`;
  return `${name}${isRootless ? ", rootless" : ""}${isDesktop ? ", in Docker Desktop" : ""}`;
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
