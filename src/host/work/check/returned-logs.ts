import { readFile, stat } from "node:fs/promises";
import { basename, join } from "node:path";
import { promisify } from "node:util";
import { gzip } from "node:zlib";
import {
  HAND_OFF_FILE,
  type HandOffRequest,
  handOffSchema,
  OUTSIDE_SIMULATORS,
  type OutsideName,
} from "../../../shared/check/hand-off.ts";
import { badInput } from "../../../shared/error.ts";
import { readText } from "../../../shared/system/files.ts";
import { entriesOf, isFile } from "../../../shared/task/paths.ts";
import { printable } from "../../../shared/text/printable.ts";
import { parseStored } from "../../text/stored-json.ts";

const MAX_LOG_BYTES = 256 * 2 ** 20;
const MAX_PACKED_BYTES = 128 * 2 ** 20;
const LOG = /^(build|run|probe)\..*\.log$/;

/** The logs in an emitted folder, in its `results`, or in one simulator's folder there. `vet` sees each path first. */
export async function readReturned(
  given: string,
  only: OutsideName | undefined,
  vet: (path: string) => string,
): Promise<HandOffRequest> {
  const root = vet(given);
  const folders = (only ? [only] : OUTSIDE_SIMULATORS).flatMap((name) => {
    const places = [join(root, "results", name), join(root, name), ...(basename(root) === name ? [root] : [])];
    const folder = places.find((place) => isFile(join(place, HAND_OFF_FILE)) && entriesOf(place).some(isLog));
    return folder ? { name, folder } : [];
  });
  const [first] = folders;
  if (!first) {
    throw badInput(
      printable(`${given} has no results${only ? ` of ${only}` : ""}.`),
      "In the emitted folder, type `sh run.sh SIMULATOR`. Then name that folder, or the `results` in it.",
    );
  }

  const file = vet(join(first.folder, HAND_OFF_FILE));
  const record = parseStored(await readText(file), handOffSchema, file, "Bring the results back again.");
  const logs: Record<string, string> = {};
  let packed = 0;
  for (const { name, folder } of folders) {
    for (const log of entriesOf(folder).filter(isLog)) {
      if ((await stat(vet(log))).size > MAX_LOG_BYTES)
        throw badInput(printable(`${log} is over 256 MB.`), "Have the test print less.");
      const bytes = await promisify(gzip)(await readFile(log), { level: 1 });
      packed += bytes.length;
      if (packed > MAX_PACKED_BYTES)
        throw badInput("The logs are over 128 MB when compressed.", "Hand off one test at a time, with --test.");
      logs[`${name}/${basename(log)}`.normalize()] = bytes.toString("base64");
    }
  }
  return { ...record, simulators: folders.map(({ name }) => name), logs };
}

const isLog = (path: string): boolean => LOG.test(basename(path)) && isFile(path);
