import type { AssertionSummary } from "../../shared/check/result.ts";
import type { Examination } from "./examine.ts";
import type { Program } from "./instrument/program.ts";

/** A name for each graded assertion, by its checkpoint. It is the same in every build of a task. */
export function gradedKeys({ checkpoints }: Program): Map<number, string> {
  const seen = new Map<string, number>();
  return new Map(
    checkpoints.flatMap(({ graded, name, file, line, column }, checkpoint) => {
      if (!graded) return [];
      // One use of a macro may hold several.
      const place = JSON.stringify([file, line, column, name]);
      seen.set(place, (seen.get(place) ?? 0) + 1);
      return [[checkpoint, `${place}${seen.get(place)}`] as const];
    }),
  );
}

/** The graded assertions, each with whether these runs exercised it. */
export function assertionsIn({ program, runs }: Examination): (AssertionSummary & { key: string })[] {
  return [...gradedKeys(program)].reverse().map(([checkpoint, key]) => {
    const { name = "", file, line, column } = program.checkpoints[checkpoint] ?? {};
    const exercised = runs.some(
      ({ transcript, powerup }) => transcript.held.has(checkpoint) && powerup === runs[0]?.powerup,
    );
    return { key, name, file, line, column, exercised };
  });
}
