import { printable } from "../../../shared/text/printable.ts";
import type { NetworkAttempt } from "../../../shared/traffic/snapshot.ts";

const MAX_COMMAND = 100;

type Untimed = Omit<NetworkAttempt, "first" | "last">;

/** One line, safe for a terminal. */
export function describeAttempt(attempt: Untimed): string {
  const { protocol, detail, count, command, rule } = attempt;
  const shown = command && command.length > MAX_COMMAND ? `${command.slice(0, MAX_COMMAND)}…` : command;
  const parts = [
    `${protocol} ${targetOf(attempt)}`,
    detail && ` (${detail})`,
    count > 1 && `, ${count} times`,
    `, by ${senderOf(attempt)}`,
    shown && ` [${shown}]`,
    attempt.step && `, in step ${stepOf(attempt)}`,
    rule && `; rule ${rule} stops it`,
  ];
  return printable(parts.filter(Boolean).join(""));
}

export const stepOf = ({ step, orStep }: Untimed): string | undefined => (orStep ? `${step} or ${orStep}` : step);

export function targetOf({ protocol, host, address, port }: Untimed): string {
  if (protocol === "dns") return `${host ?? "(no name)"}${address ? ` at ${address}` : ""}`;
  const place = host ?? (address?.includes(":") && port !== undefined ? `[${address}]` : address);
  if (place === undefined) return "(target unknown)";
  return `${place}${port === undefined ? "" : `:${port}`}${host && address ? ` at ${address}` : ""}`;
}

export function senderOf({ process, container, unnamed }: Untimed): string {
  if (process === undefined) return `an unnamed process${unnamed ? ` (${unnamed})` : ""}`;
  return container ? `${process} in ${container}` : process;
}
