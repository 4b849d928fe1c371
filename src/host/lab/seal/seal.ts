import type Dockerode from "dockerode";
import { AirlabError, Exit } from "../../../shared/error.ts";
import { printable } from "../../../shared/text/printable.ts";
import type { Check } from "../../evidence.ts";
import type { Mount } from "../mounts/mount.ts";
import { analyzeSeal } from "./analyze.ts";
import { type ContainerFacts, readContainer } from "./facts.ts";
import { mountsOf } from "./mounts.ts";

export class BrokenSeal extends AirlabError {
  constructor(
    readonly checks: Check[],
    readonly mounts: Mount[] = [],
  ) {
    const failed = checks.filter(({ ok }) => !ok);
    const remedies = new Set(failed.map(({ remedy }) => remedy));
    super(
      `The lab is not sealed:\n${failed.map(({ detail }) => `  ${printable(detail)}`).join("\n")}`,
      [...remedies].join("\n"),
      Exit.no,
    );
  }
}

export function readContainers(containers: Record<string, Dockerode.Container>): Promise<ContainerFacts[]> {
  const searched = new Map<string, Promise<string | undefined>>();
  return Promise.all(
    Object.entries(containers).map(([service, container]) => readContainer(service, container, searched)),
  );
}

export function requireSeal(...lab: Parameters<typeof analyzeSeal>): Check[] {
  const checks = analyzeSeal(...lab);
  if (checks.some(({ ok }) => !ok)) throw new BrokenSeal(checks, mountsOf(lab[0]));
  return checks;
}
