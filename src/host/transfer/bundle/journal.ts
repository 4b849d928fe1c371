import { appendFile } from "node:fs/promises";
import { join } from "node:path";
import * as z from "zod";
import { hashOf } from "../../../shared/system/hash.ts";
import { Name } from "./layout.ts";
import { type BundlePart, parseManifest, partSchema } from "./manifest.ts";
import { readWhole, type Stick } from "./stick.ts";
import { formatSums } from "./sums.ts";

const entrySchema = z.object({
  format: z.literal(1),
  packing: z.string(),
  /** The object's hash, and the part's number in it. */
  place: z.string(),
  part: partSchema,
  /** The hash of the object up to this part's end. It shows whether the part was made from a sound source. */
  upTo: z.string(),
});
type Entry = z.output<typeof entrySchema>;

/** What earlier runs wrote to a folder. A part's name is its hash, so without this it would have to be made again. */
export interface Journal {
  /** The objects of the folder's last finished bundle. */
  finished: Map<string, BundlePart[]>;
  /** The parts of runs that were cut short, by place. */
  begun: Map<string, Entry>;
  record(entry: Pick<Entry, "place" | "part" | "upTo">): Promise<void>;
}

/** Whatever cannot be read is left out, and gets made again. */
export async function openJournal(stick: Stick, packing: string): Promise<Journal> {
  const read = (path: string) => readWhole(stick, path).then(String);
  const lines = (await read(Name.journal).catch(() => "")).split("\n");
  const entries = await Promise.allSettled(lines.map(async (line) => entrySchema.parse(JSON.parse(line))));
  const begun = entries.flatMap((entry) => (entry.status === "fulfilled" ? [entry.value] : []));

  // One flipped bit could give an object another's parts, so the manifest counts only if it has its listed hash.
  const manifest = await Promise.all([read(Name.manifest), read(Name.sums)])
    .then(([text, sums]) => (isListed(text, sums) ? parseManifest(text, Name.manifest) : undefined))
    .catch(() => undefined);
  const objects = manifest?.packing === packing ? Object.entries(manifest.objects) : [];

  const file = join(stick.folder, Name.journal);
  // This marks the folder as unfinished, and ends a line that a kill may have cut.
  await appendFile(file, "\n");
  return {
    finished: new Map(objects.flatMap(([hash, { parts }]) => (parts ? [[hash, parts]] : []))),
    begun: new Map(begun.filter((entry) => entry.packing === packing).map((entry) => [entry.place, entry])),
    record: (entry) => appendFile(file, `${JSON.stringify({ format: 1, packing, ...entry })}\n`),
  };
}

function isListed(manifest: string, sums: string): boolean {
  return sums.includes(formatSums(new Map([[Name.manifest, hashOf(manifest)]])));
}
