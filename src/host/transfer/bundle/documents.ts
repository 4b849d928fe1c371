import { rename } from "node:fs/promises";
import { join } from "node:path";
import { AirlabError } from "../../../shared/error.ts";
import { hashOf } from "../../../shared/system/hash.ts";
import type { Job } from "../../job.ts";
import type { Contents } from "./contents.ts";
import { writeDurably } from "./durable.ts";
import { AUDIT, Name, partPath } from "./layout.ts";
import { type Manifest, partsOf } from "./manifest.ts";
import { stampSchema } from "./open.ts";
import { DRAFT } from "./pack-object.ts";
import { sign } from "./sign.ts";
import { signerOf } from "./ssh-signature.ts";
import { readWhole, type Stick } from "./stick.ts";
import { formatSums, type Sums } from "./sums.ts";
import { renderInstaller, renderReadme } from "./templates.ts";

/** Writes every file but the parts, unless it is there already, and signs. */
export async function writeDocuments(
  job: Job,
  stick: Stick,
  manifest: Manifest,
  contents: Contents,
  key?: string,
): Promise<{ paths: string[]; bytes: number; checksum: string }> {
  const sumsOf = (texts: Record<string, string>): Sums =>
    new Map(Object.entries(texts).map(([path, text]) => [path, hashOf(text)]));
  const fixed = {
    ...contents.lab,
    [Name.manifest]: `${JSON.stringify(manifest)}\n`,
    [Name.installer]: await renderInstaller(manifest),
    [Name.readme]: await renderReadme(manifest),
    [Name.sbom]: contents.sbom,
  };
  const sums = formatSums(new Map([...sumsOf(fixed), ...partsOf(manifest).map((p) => [partPath(p), p.hash] as const)]));
  const varying = {
    ...Object.fromEntries(Object.entries(contents.report).map(([name, text]) => [`${AUDIT}/${name}`, text])),
    [Name.stamp]: await stampFor(stick, sums),
  };
  const auditSums = formatSums(sumsOf(varying));
  const signed = Buffer.from(sums + auditSums);
  const documents: Record<string, string> = { ...fixed, ...varying, [Name.auditSums]: auditSums, [Name.sums]: sums };
  if (key) {
    const signature = String(await sign(job, key, signed));
    if (!signerOf(signature, signed)) throw new AirlabError("The signature does not check.", "Use `airlab keygen`.");
    documents[Name.signature] = signature;
  }

  let bytes = 0;
  for (const [path, text] of Object.entries(documents)) {
    bytes += Buffer.byteLength(text);
    if ((await textOf(stick, path)) === text) continue;
    // writeAtomically sets a mode, which FAT32 refuses.
    await writeDurably(join(stick.folder, DRAFT), [Buffer.from(text)]);
    await rename(join(stick.folder, DRAFT), join(stick.folder, stick.names.get(path.toLowerCase()) ?? path));
  }
  return { paths: Object.keys(documents), bytes, checksum: hashOf(signed) };
}

/** The time tells an older bundle from a newer. A bundle that is only being mended keeps its own. */
async function stampFor(stick: Stick, sums: string): Promise<string> {
  const [stamp = "", listed, oldSums] = await Promise.all(
    [Name.stamp, Name.auditSums, Name.sums].map((path) => textOf(stick, path)),
  );
  if (oldSums === sums && listed?.includes(formatSums(new Map([[Name.stamp, hashOf(stamp)]])))) return stamp;
  return `${JSON.stringify(stampSchema.parse({ format: 1, packed: new Date().toISOString() }))}\n`;
}

function textOf(stick: Stick, path: string): Promise<string | undefined> {
  return readWhole(stick, path).then(String, () => undefined);
}
