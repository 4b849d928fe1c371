import { realPathOf } from "../../system/real-path.ts";
import type { Mount } from "../mounts/mount.ts";
import type { ContainerFacts } from "./facts.ts";

/** A line of the list that the seal holds a lab's mounts to. */
export interface PermittedMount extends Mount {
  /** The lab is not sealed without it. */
  required?: boolean;
  /** Why it was asked for in vain. */
  refusal?: string;
}

export function mountsOf(containers: Pick<ContainerFacts, "service" | "mounts">[]): Mount[] {
  return containers.flatMap(({ service, mounts }) =>
    mounts
      .map(({ source, target, writable }) => ({ service, source, target, writable }))
      .sort((a, b) => (a.target < b.target ? -1 : 1)),
  );
}

/** How one container's mounts differ from the list. */
export function mountFaults(
  container: Pick<ContainerFacts, "service" | "mounts">,
  permitted: PermittedMount[],
): string[] {
  const keyOf = ({ source, target, writable }: Mount) => JSON.stringify([realPathOf(source), target, writable]);
  const listed = new Map(
    permitted.filter(({ service }) => service === container.service).map((mount) => [keyOf(mount), mount]),
  );
  const actual = new Map(mountsOf([container]).map((mount) => [keyOf(mount), mount]));
  const place = ({ source, target, writable }: Mount) => `${source} as ${target}${writable ? ", writable" : ""}`;
  return [
    ...[...actual].flatMap(([key, mount]) => {
      const why = listed.has(key) ? listed.get(key)?.refusal : "which was not approved";
      return why ? `mounts ${place(mount)}, ${why}` : [];
    }),
    ...[...listed].flatMap(([key, mount]) =>
      mount.required && !actual.has(key) ? `lacks the mount of ${place(mount)}` : [],
    ),
  ];
}
