import { homedir } from "node:os";
import { join } from "node:path";
import { AirlabError, badInput, messageOf } from "../../../shared/error.ts";
import { errorCode } from "../../../shared/system/files.ts";
import type { Job } from "../../job.ts";
import type { Lock } from "../../provision/lock/lock-file.ts";
import { connect, type Engine } from "./engine.ts";
import { connectPrivate, startPrivate } from "./private-engine.ts";

/** One place where an engine may be. */
export interface Candidate {
  name: string;
  /** The user asked for this one, so they hear of it when it is passed over. */
  isRequested?: boolean;
  open(): Promise<Engine>;
}

/**
 * The first engine that answers. With `lock`, a private one is installed and started when needed; without,
 * one that was installed earlier is.
 */
export function findEngine(job: Job, lock?: Lock): Promise<Engine> {
  return firstThatAnswers(
    job,
    candidates(process.env, () => startPrivate(job, lock), job.home.system),
  );
}

/** The same, but it starts nothing. */
export function findRunningEngine(job: Job): Promise<Engine | undefined> {
  const places = candidates(process.env, () => connectPrivate(job.home), job.home.system);
  return firstThatAnswers(job, places).catch(() => undefined);
}

/** The user's own Docker or Podman. */
export function findUsersEngine(job: Job): Promise<Engine> {
  const refuse = () => Promise.reject(new Error("it has no network, and needs micromamba itself"));
  return firstThatAnswers(job, candidates(process.env, refuse));
}

export function candidates(env: NodeJS.ProcessEnv, openPrivate: () => Promise<Engine>, system?: string): Candidate[] {
  const at = (name: string, address: string | undefined, isRequested = false): Candidate[] =>
    address ? [{ name: `${name} (${address})`, isRequested, open: () => connect(address) }] : [];
  const own = { name: "private Podman", open: openPrivate };
  const choice = env.AIRLAB_ENGINE?.trim() || "auto";
  // Whoever shares an engine can enter the labs of all its users.
  if (choice.toLowerCase() === "private" || system) return [own];
  if (/^(\w+:\/\/|\/)/.test(choice)) return at("AIRLAB_ENGINE", choice);
  if (choice.toLowerCase() !== "auto") {
    throw badInput(
      `AIRLAB_ENGINE cannot be "${choice}".`,
      "Set it to auto, private, or a socket such as unix:///run/docker.sock.",
    );
  }
  const runtime = env.XDG_RUNTIME_DIR;
  return [
    ...at("DOCKER_HOST", env.DOCKER_HOST, true),
    ...at("CONTAINER_HOST", env.CONTAINER_HOST, true),
    ...at("Docker", "/var/run/docker.sock"),
    ...at("rootless Docker", runtime && join(runtime, "docker.sock")),
    ...at(
      "Docker Desktop",
      join(env.HOME ?? homedir(), ".docker", process.platform === "linux" ? "desktop" : "run", "docker.sock"),
    ),
    ...at("rootless Podman", runtime && join(runtime, "podman", "podman.sock")),
    ...at("Podman", "/run/podman/podman.sock"),
    own,
  ];
}

const REASONS: Record<string, string> = {
  ENOENT: "no such socket",
  ECONNREFUSED: "nothing listens on the socket",
  EACCES: "permission denied",
  ABORT_ERR: "no answer in time",
};

export async function firstThatAnswers(job: Job, places: Candidate[]): Promise<Engine> {
  const failures: { place: Candidate; reason: string }[] = [];
  let remedy = "Start Docker or Podman, or set AIRLAB_ENGINE to private or to an engine's socket.";
  for (const place of places) {
    try {
      const engine = await place.open();
      for (const { place, reason } of failures.filter((failure) => failure.place.isRequested)) {
        job.progress({ type: "notice", text: `${place.name} was passed over: ${reason}.` });
      }
      return engine;
    } catch (error) {
      job.signal.throwIfAborted();
      if (error instanceof AirlabError) remedy = error.remedy;
      failures.push({ place, reason: REASONS[errorCode(error) ?? ""] ?? messageOf(error) });
    }
  }
  const lines = failures.map(({ place, reason }) => `  ${place.name}: ${reason}`);
  throw new AirlabError(`No container engine works:\n${lines.join("\n")}`, remedy);
}
