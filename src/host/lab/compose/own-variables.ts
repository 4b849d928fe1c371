import type { Variables } from "./interpolate.ts";

const NAMES = [
  ...["PROJECT", "HOME", "WORKSPACE", "HISTORY", "MODELS", "RELAY", "PASSWD", "GUARDS", "WITHOUT"],
  ...["USER", "OLLAMA_USER", "PING_GROUPS", "SENTINEL_IMAGE", "OLLAMA_IMAGE", "WORKBENCH_IMAGE"],
].map((name) => `AIRLAB_${name}`);

/** airlab gives these their values, whatever the shell or .env says. */
export const isOwnVariable = (name: string): boolean => NAMES.includes(name);

/** For reading compose.yaml before any lab is in hand. */
export const STAND_INS: Variables = Object.fromEntries(NAMES.map((name) => [name, `/$${name}`]));

export function shellVariables(): Variables {
  return Object.fromEntries(Object.entries(process.env).filter(([name]) => !isOwnVariable(name))) as Variables;
}
