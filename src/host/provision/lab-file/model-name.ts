import { badInput } from "../../../shared/error.ts";

/** Ollama's own rule, in lower case: MODEL:TAG, or OWNER/MODEL:TAG. */
export const NAME_PATTERN = /^(\w[\w-]{0,79}\/)?\w[\w.-]{0,79}:\w[\w.-]{0,79}$/;

/** A model's name as Ollama lists it. Ollama ignores letter case, and a missing tag means `latest`. */
export function modelName(typed: string): string {
  const short = typed
    .trim()
    .toLowerCase()
    .replace(/^library\//, "");
  const name = short.includes(":") ? short : `${short}:latest`;
  if (NAME_PATTERN.test(name)) return name;
  throw badInput(
    `"${typed.slice(0, 200)}" cannot be a model's name.`,
    'Write NAME or NAME:TAG, each of at most 80 ASCII letters, digits, ".", "-" and "_".',
  );
}

/** A valid name made from that of a file or a repository. */
export function nameFrom(text: string, tag = "latest"): string {
  const word = (raw: string) =>
    raw
      .replace(/[^\w.]+/g, "-")
      .replace(/^\W+/, "")
      .slice(0, 80)
      .replace(/\W+$/, "");
  return modelName(`${word(text) || "model"}:${word(tag) || "latest"}`);
}
