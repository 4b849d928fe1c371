import { dirname, join, resolve } from "node:path";
import { badInput } from "../../../shared/error.ts";
import { exists } from "../../../shared/system/files.ts";
import { printable } from "../../../shared/text/printable.ts";
import { envFileOf, readEnvFile } from "./env-file.ts";

/** Compose lays these over compose.yaml by itself. */
export const OVERRIDE_NAMES = ["compose", "docker-compose"].flatMap((name) => [
  `${name}.override.yaml`,
  `${name}.override.yml`,
]);

/** Those that airlab writes under its home, and applies itself. */
const OWN = /\/(workspaces\/\w+\/compose\.guards|etc\/compose\.nvidia)\.yaml$/;

/** airlab starts the lab from one file. One that Compose would add is refused, so that the two never start different labs. */
export async function refuseOverrides(composeFile: string): Promise<void> {
  const folder = dirname(composeFile);
  const refuse = (file: string) =>
    badInput(
      `Compose would lay ${printable(file)} over compose.yaml, and airlab reads no override.`,
      "If it is yours, move its settings into compose.yaml. Then remove it.",
    );
  for (const name of OVERRIDE_NAMES) if (await exists(join(folder, name))) throw refuse(join(folder, name));
  const saved = await readEnvFile(envFileOf(composeFile), ["COMPOSE_FILE", "COMPOSE_PATH_SEPARATOR"], {});
  const { COMPOSE_FILE = "", COMPOSE_PATH_SEPARATOR } = saved;
  // A folder that was moved still names its old place, until the next build.
  const other = COMPOSE_FILE.split(COMPOSE_PATH_SEPARATOR || ":").find(
    (file, at) => file && !OWN.test(file) && !(at === 0 && /(^|\/)compose\.yaml$/.test(file)),
  );
  if (other) throw refuse(`${resolve(folder, other)}, which .env names,`);
}
