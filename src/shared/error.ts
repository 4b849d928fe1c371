/** Exit codes of every command. */
export const Exit = { yes: 0, no: 1, badInput: 2, couldNotRun: 3 } as const;
export type ExitCode = (typeof Exit)[keyof typeof Exit];

/** The one error type: what went wrong, and what to do about it. */
export class AirlabError extends Error {
  constructor(
    message: string,
    readonly remedy: string,
    readonly exitCode: ExitCode = Exit.couldNotRun,
  ) {
    super(message);
  }
}

/** An error in what the user typed or supplied. */
export function badInput(message: string, remedy: string): AirlabError {
  return new AirlabError(message, remedy, Exit.badInput);
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
