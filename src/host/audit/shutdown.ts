import type { Namespace } from "../../shared/traffic/snapshot.ts";
import type { Step } from "../evidence.ts";
import { type RunningLab, stopContainers } from "../lab/containers.ts";
import { readNamespace } from "../lab/traffic/client.ts";

const SERVICES = ["workbench", "ollama"] as const;

export interface ShutdownEvidence {
  /** The services that ran before they were told to stop, and after. */
  before: string[];
  after: string[];
  /** What the sentinel saw afterwards. Absent if it did not answer. */
  processes?: Namespace["processes"];
}

/** Stops the workbench and Ollama while the sentinel watches, since a program may speak as it ends. */
export async function shutDown({ containers, boxes }: RunningLab): Promise<Step> {
  const started = Date.now();
  const running = async () => {
    const states = await Promise.all(SERVICES.map((name) => containers[name].inspect().catch(() => undefined)));
    return SERVICES.filter((_, at) => states[at]?.State.Running);
  };
  const before = await running();
  await stopContainers(SERVICES.map((name) => containers[name]));
  const [after, namespace] = await Promise.all([running(), readNamespace(boxes.sentinel).catch(() => undefined)]);
  return { ...assessShutdown({ before, after, processes: namespace?.processes }), started, ended: Date.now() };
}

export function assessShutdown({ before, after, processes }: ShutdownEvidence): Omit<Step, "started" | "ended"> {
  const left = processes?.filter(({ container }) => container !== "sentinel").map(({ process }) => process) ?? [];
  const faults = [
    ...SERVICES.filter((name) => !before.includes(name)).map(
      (name) => `The ${name} container had ended before it was told to.`,
    ),
    ...after.map((name) => `The ${name} container did not stop.`),
    ...(left.length > 0 ? [`Still running: ${[...new Set(left)].slice(0, 5).join(", ")}.`] : []),
    ...(processes ? [] : ["The sentinel did not see it."]),
  ];
  return {
    id: "shutdown",
    title: "The lab was shut down",
    ok: faults.length === 0,
    detail:
      faults.join(" ") ||
      "The workbench and Ollama ran to the end, and stopped while the sentinel watched. No process was left.",
    ...(faults.length > 0 && { remedy: "Check that the lab has enough memory, and run the audit again." }),
  };
}
