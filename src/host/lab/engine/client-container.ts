import { existsSync } from "node:fs";
import { mkdir } from "node:fs/promises";
import { homedir } from "node:os";
import { isAbsolute, join } from "node:path";
import { PassThrough } from "node:stream";
import { text } from "node:stream/consumers";
import { AirlabError, messageOf } from "../../../shared/error.ts";
import type { Job } from "../../job.ts";
import { processStamp } from "../../system/owner.ts";
import { ProgramFailure, type ProgramOptions } from "../../system/program.ts";
import { type Engine, ifFound } from "./engine.ts";
import { Label } from "./labels.ts";
import { readRecords } from "./records.ts";
import { unframe } from "./unframe.ts";

const SETTING =
  /^((https?|all|no)_proxy|(CONDA|MAMBA)_(CHANNEL_ALIAS|SSL_VERIFY)|PIP_((EXTRA_)?INDEX_URL|TRUSTED_HOST|PROXY))$/i;
/** Each names a file, which the container must see too. */
const FILE_SETTING =
  /^(SSL_CERT_FILE|CURL_CA_BUNDLE|REQUESTS_CA_BUNDLE|(CONDA|MAMBA)_SSL_VERIFY|CONDARC|MAMBARC|PIP_(CERT|CONFIG_FILE))$/;

export async function pullIfAbsent(job: Job, { docker }: Engine, image: string): Promise<void> {
  if (await ifFound(docker.getImage(image).inspect())) return;
  job.progress({ type: "step", text: `Pulling ${image}` });
  const failure = await docker.pull(image, { abortSignal: job.signal }).then(readRecords).catch(messageOf);
  job.signal.throwIfAborted();
  if (failure === undefined) return;
  throw new AirlabError(
    `The engine could not pull ${image}: ${failure.trim()}`,
    "Pull it yourself, or set `clients` in lab.yaml to an image that has Debian's apt and micromamba.",
  );
}

/**
 * Runs a package client as this user, with this machine's network, proxy and certificates. Of the home it sees the
 * store and the scratch folders, at the same paths.
 */
export async function runInContainer(
  { home, signal }: Job,
  { docker, isRootless }: Engine,
  image: string,
  [program = "", ...args]: string[],
  { remedy, cwd, env }: ProgramOptions,
): Promise<string> {
  const folders = [home.tmp, home.store];
  for (const folder of folders) await mkdir(folder, { recursive: true });
  const settings = Object.entries(process.env).filter(([name]) => SETTING.test(name) || FILE_SETTING.test(name));
  const files = [
    ...settings.flatMap(([name, path = ""]) =>
      FILE_SETTING.test(name) && isAbsolute(path) ? [{ Source: path, Target: path }] : [],
    ),
    ...[".condarc", ".mambarc"].map((name) => ({ Source: join(homedir(), name), Target: `/tmp/${name}` })),
    ...["/etc", join(homedir(), ".pip"), join(homedir(), ".config/pip")].map((folder) => ({
      Source: join(folder, "pip.conf"),
      Target: "/etc/pip.conf",
    })),
  ].filter(({ Source }) => existsSync(Source));
  const container = await docker.createContainer({
    Image: image,
    Entrypoint: [program],
    Cmd: args,
    WorkingDir: cwd ?? "/tmp",
    User: isRootless ? "0:0" : `${process.getuid?.()}:${process.getgid?.()}`,
    Env: Object.entries({ ...Object.fromEntries(settings), HOME: "/tmp", ...env }).map((pair) => pair.join("=")),
    Labels: { [Label.home]: home.root, [Label.owner]: processStamp() },
    HostConfig: {
      NetworkMode: "host",
      SecurityOpt: ["label=disable", "no-new-privileges"],
      Mounts: [
        ...folders.map((folder) => ({ Type: "bind" as const, Source: folder, Target: folder })),
        ...[...new Map(files.map((file) => [file.Target, file])).values()].map((file) => ({
          Type: "bind" as const,
          ...file,
          ReadOnly: true,
        })),
      ],
    },
  });
  try {
    const frames = await container.attach({ stream: true, stdout: true, stderr: true });
    const outputs = [new PassThrough(), new PassThrough()] as const;
    unframe(container, frames, ...outputs);
    const texts = Promise.all([text(outputs[0]), text(outputs[1])]);
    await container.start().catch((error) => {
      throw new AirlabError(
        `${program} did not start in ${image}: ${messageOf(error)}`,
        "Set `clients` in lab.yaml to an image that has Debian's apt and micromamba.",
      );
    });
    const { StatusCode } = await container.wait({ abortSignal: signal });
    const [stdout, stderr] = await texts;
    if (StatusCode !== 0) throw new ProgramFailure(program, `${stdout}\n${stderr}`, remedy);
    return stdout;
  } finally {
    await container.remove({ force: true });
  }
}
