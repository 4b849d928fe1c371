import { access, constants, realpath } from "node:fs/promises";
import { join, relative } from "node:path";
import { AirlabError } from "../../../shared/error.ts";
import { printable } from "../../../shared/text/printable.ts";
import type { Job } from "../../job.ts";
import { listOf } from "../approval/granted.ts";
import type { RunningLab } from "../containers.ts";
import type { Engine } from "../engine/engine.ts";

/** Prints a letter for what it may do in the workspace, and then the number of each argument that leads nowhere. */
const LOOK =
  'for may in x w; do [ ! -$may /workspace ] || echo $may; done; n=0; for link; do [ -e "$link" ] || echo $n; n=$((n + 1)); done';

export function accessRemedy({ isPrivate, isRootless }: Engine): string {
  if (isPrivate && isRootless)
    return "Run `airlab down`, so that the engine starts again with the groups that you have now.";
  const cause = isRootless
    ? "This engine drops your other groups"
    : "A disk that root cannot enter, such as NFS, stops this engine";
  return `${cause}. With AIRLAB_ENGINE=private, the lab has exactly your rights.`;
}

/**
 * Tells the user where a lab that has just started can do less in the workspace than they can. `links` are those in it.
 */
export async function reportReach(job: Job, engine: Engine, lab: RunningLab, links: string[]): Promise<void> {
  const { workspace } = lab;
  const leads = await Promise.all(links.map((link) => realpath(link).catch(() => undefined)));
  const live = links.flatMap((link, at) => (leads[at] ? { name: relative(workspace, link), to: leads[at] } : []));
  const command = ["sh", "-c", LOOK, "sh", ...live.map(({ name }) => join("/workspace", name))];
  const { stdout, exitCode } = await lab.boxes.workbench.run(command, { cwd: "/", timeoutMs: 60_000 });
  if (exitCode !== 0) return;
  const said = new Set(stdout.split("\n"));
  if (!said.has("x")) throw new AirlabError(`The lab cannot enter ${printable(workspace)}.`, accessRemedy(engine));
  const notice = (text: string) => job.progress({ type: "notice", text });
  if (!said.has("w")) {
    const why = await access(workspace, constants.W_OK).then(
      () => accessRemedy(engine),
      () => "Nor can you.",
    );
    notice(`The lab cannot write ${printable(workspace)}. ${why}`);
  }
  const dangling = live.filter((_, at) => said.has(String(at))).map(({ name, to }) => `${name} -> ${to}`);
  if (dangling.length === 0) return;
  notice(
    `These links dangle in the lab. If it should read what they lead to, list those folders under \`mounts\` in lab.yaml:\n${listOf(dangling)}`,
  );
}
