import { badInput } from "../../../../shared/error.ts";

export interface TaskChoice {
  /** A name must match one of them, if there are any. */
  patterns: string[];
  first?: number;
}

/** The entries that --task and --first mean, in the suite's order. */
export function chooseTasks<Entry extends { name: string }>(all: Entry[], { patterns, first }: TaskChoice): Entry[] {
  const idle = patterns.find((pattern) => !all.some(({ name }) => matches(pattern, name)));
  if (idle !== undefined) {
    const examples = all.slice(0, 3).map(({ name }) => name);
    throw badInput(`No task matches "${idle.slice(0, 200)}".`, `Give part of a name, such as ${examples.join(", ")}.`);
  }
  const isChosen = ({ name }: Entry) => patterns.length === 0 || patterns.some((pattern) => matches(pattern, name));
  return all.filter(isChosen).slice(0, first);
}

/** Whether the name holds the pattern's parts in order. A * stands between parts. */
function matches(pattern: string, name: string): boolean {
  let rest = name.normalize().toLowerCase();
  return pattern
    .normalize()
    .toLowerCase()
    .split("*")
    .every((part) => {
      const at = rest.indexOf(part);
      rest = rest.slice(at + part.length);
      return at >= 0;
    });
}
