import { AirlabError, messageOf } from "../error.ts";
import { type Fault, faultSchema } from "./worker.ts";

/** An error as data, to cross a pipe or go in a record. */
export function faultOf(error: unknown): Fault {
  // OpenCode's client throws plain objects.
  const message = error instanceof Error ? messageOf(error) : JSON.stringify(error);
  const { remedy = "Type `airlab doctor`.", exitCode } = error instanceof AirlabError ? error : ({} as Partial<Fault>);
  return faultSchema.parse({ message: message ?? "", remedy, exitCode });
}

export const errorOf = ({ message, remedy, exitCode }: Fault): AirlabError =>
  new AirlabError(message, remedy, exitCode);
