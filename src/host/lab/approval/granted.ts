import { basename, dirname, join } from "node:path";
import * as z from "zod";
import { type AirlabError, badInput } from "../../../shared/error.ts";
import { ifPresent, readText, writeAtomically } from "../../../shared/system/files.ts";
import { hashOf, splitHash } from "../../../shared/system/hash.ts";
import { printable } from "../../../shared/text/printable.ts";
import { shellWord } from "../../../shared/text/shell-quote.ts";
import type { Home } from "../../home.ts";
import type { Lab } from "../../provision/lab-file/lab-file.ts";
import { realPathOf } from "../../system/real-path.ts";
import { parseStored } from "../../text/stored-json.ts";
import { firstOf } from "../journal/entry.ts";
import { Exposure } from "./exposure.ts";
import { describeGrant, type Grant } from "./grant.ts";

const SHOWN = 10;

const grantedSchema = z.object({
  format: z.literal(1),
  file: z.string(),
  grants: z.array(z.string()),
  /** The text of each, by its key. */
  limits: z.record(z.string(), z.string()),
});

/** What one lab file has been allowed. */
export type Granted = Pick<z.output<typeof grantedSchema>, "grants" | "limits">;

/** Not by where the file leads: a lab could make it a link to one that has been allowed more. */
const placeOf = ({ file }: Lab): string => join(realPathOf(dirname(file)), basename(file));
const recordOf = (home: Home, lab: Lab): string =>
  join(home.approved, "labs", `${splitHash(hashOf(placeOf(lab))).hex}.json`);

export async function readGranted(home: Home, lab: Lab): Promise<Granted | undefined> {
  const file = recordOf(home, lab);
  const text = await ifPresent(readText(file));
  if (text === undefined) return undefined;
  const { grants, limits } = parseStored(text, grantedSchema, file, "Delete it, and run `airlab approve`.");
  return { grants, limits };
}

export function grantedOf(grants: Grant[]): Granted {
  return {
    grants: [...new Set(grants.filter(({ isLimit }) => !isLimit).map(({ key }) => key))].sort(),
    limits: Object.fromEntries(
      grants.filter(({ isLimit }) => isLimit).map((limit) => [limit.key, describeGrant(limit)]),
    ),
  };
}

export function writeGranted(home: Home, lab: Lab, granted: Granted): Promise<void> {
  return writeAtomically(recordOf(home, lab), JSON.stringify({ format: 1, file: placeOf(lab), ...granted }), 0o600);
}

/** Those that a lab could have asked for, and that were not allowed. */
export function notGranted(grants: Grant[], granted: Granted | undefined, exposure: Exposure): Grant[] {
  const keys = new Set(granted?.grants);
  return grants.filter(({ key, file, isLimit }) => !isLimit && !keys.has(key) && exposure.of(file).length > 0);
}

/** For a file that is read again after the lab was reviewed: a lab that is up may have changed it in between. */
export async function requireGranted(home: Home, lab: Lab, grants: Grant[]): Promise<void> {
  const waiting = notGranted(grants, await readGranted(home, lab), new Exposure(home));
  if (waiting.length > 0) throw awaitsApproval(lab, waiting.map(describeGrant));
}

/** For what airlab itself is about to write, at the user's word. */
export async function addGranted(home: Home, lab: Lab, grants: Grant[]): Promise<void> {
  const granted = await readGranted(home, lab);
  if (!granted) return;
  await writeGranted(home, lab, {
    ...granted,
    grants: [...new Set([...granted.grants, ...grantedOf(grants).grants])].sort(),
  });
}

export function awaitsApproval({ file }: Lab, changes: string[]): AirlabError {
  const flag = file === join(process.cwd(), "lab.yaml") ? "" : ` --lab ${shellWord(file)}`;
  return badInput(
    `The settings in ${printable(dirname(file))} lie where a lab can write, and now ask for more:\n${listOf(changes)}`,
    `If you made this change, run \`airlab approve${flag}\`. If you did not, undo it.`,
  );
}

export function listOf(changes: string[]): string {
  return firstOf(changes, SHOWN)
    .map((text) => `  ${printable(text)}`)
    .join("\n");
}
