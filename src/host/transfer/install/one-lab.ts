import { AirlabError, Exit } from "../../../shared/error.ts";
import type { Job } from "../../job.ts";
import { isAlive, listSpools } from "../../lab/journal/spool.ts";
import type { Manifest } from "../bundle/manifest.ts";
import { servesTeams } from "./system.ts";

/** A version that knows of only one lab in a home would take several for that one, and could stop a busy one. */
export async function requireOneLab({ home }: Job, manifest: Manifest): Promise<void> {
  if (servesTeams(manifest)) return;
  const up = (await listSpools(home)).filter((spool) => /work|compose/.test(spool.record.purpose) && isAlive(spool));
  if (up.length < 2) return;
  throw new AirlabError(
    `${up.length} labs are up, and the airlab of version ${manifest.version} knows of only one.`,
    "Run `airlab down` first.",
    Exit.no,
  );
}
