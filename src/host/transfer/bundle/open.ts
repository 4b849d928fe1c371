import { stat } from "node:fs/promises";
import * as z from "zod";
import { badInput } from "../../../shared/error.ts";
import { ifPresent } from "../../../shared/system/files.ts";
import { hashOf } from "../../../shared/system/hash.ts";
import { parseStored } from "../../text/stored-json.ts";
import { AUDIT, LAB_FILES, Name, PARTS, partPath } from "./layout.ts";
import { type Manifest, parseManifest, partsOf } from "./manifest.ts";
import { noting, type Problem } from "./problem.ts";
import { fingerprintOf, signerOf } from "./ssh-signature.ts";
import { damaged, has, listStick, locate, readWhole, type Stick } from "./stick.ts";
import { parseSums, type Sums } from "./sums.ts";
import type { TrustedKey } from "./trust.ts";

export const stampSchema = z.object({ format: z.literal(1), packed: z.iso.datetime() });

export interface Signature {
  /** `unchecked`: it fits the bundle, but there was no trusted key to compare its key with. */
  state: "trusted" | "unchecked" | "none" | "bad";
  key?: string;
}

/** All that can be known of a bundle without reading its parts. What could not be read is absent. */
export interface Inspection {
  stick: Stick;
  problems: Problem[];
  signature: Signature;
  /** The hash of the signed text, for comparing by eye. */
  checksum?: string;
  sums: Sums;
  manifest?: Manifest;
  packed?: string;
  /** Every listed file that is not a part, checked. */
  documents: Map<string, Buffer>;
}

/** With `keys`, the bundle must be signed by one of them. */
export async function inspectBundle(folder: string, keys?: TrustedKey[]): Promise<Inspection> {
  const stick = await openStick(folder);
  const problems: Problem[] = [];
  const found: Inspection = { stick, problems, signature: { state: "bad" }, sums: new Map(), documents: new Map() };
  if (has(stick, Name.journal)) {
    problems.push({ kind: "damaged", path: Name.journal, detail: "`airlab bundle` stopped before it had finished" });
  }
  const signed = await readLists(found);
  if (!signed) return found;
  found.checksum = hashOf(signed);
  found.signature = await checkSignature(found, signed, keys);

  const required = [Name.manifest, Name.installer, Name.stamp, ...LAB_FILES];
  for (const path of required.filter((name) => !found.sums.has(name))) {
    await noting(problems, () => Promise.reject(damaged(Name.sums, `it does not list ${path}`)));
  }
  for (const [path, hash] of [...found.sums].filter(([name]) => !name.startsWith(`${PARTS}/`))) {
    await noting(problems, async () => found.documents.set(path, await readWhole(stick, path, hash)));
  }
  const [manifest, stamp] = [Name.manifest, Name.stamp].map((path) => found.documents.get(path)?.toString());
  // What a stranger signed is not worth parsing.
  if (found.signature.state !== "bad") {
    found.manifest = manifest === undefined ? undefined : parseManifest(manifest, Name.manifest);
    found.packed = stamp && parseStored(stamp, stampSchema, Name.stamp, "Make the bundle again.").packed;
  }
  if (found.manifest) await checkAgainstManifest(found, found.manifest);

  const known = new Set([...found.sums.keys(), Name.sums, Name.auditSums, Name.signature].map((p) => p.toLowerCase()));
  const strays = [...stick.names.values()].filter((path) => !known.has(path.toLowerCase()));
  for (const path of [...strays, ...stick.twins].sort()) {
    if (!problems.some((problem) => problem.path === path)) problems.push({ kind: "unexpected", path });
  }
  return found;
}

async function openStick(folder: string): Promise<Stick> {
  const remedy = "Name the folder that `airlab bundle` wrote, which holds install.sh.";
  if (!(await ifPresent(stat(folder)))?.isDirectory()) throw badInput(`${folder} is not a folder.`, remedy);
  const stick = await listStick(folder);
  if (!isBundle(stick)) throw badInput(`${folder} is not a bundle.`, remedy);
  return stick;
}

/** Whether `airlab bundle` has written to this folder, however little of that is left. */
export function isBundle(stick: Stick): boolean {
  const hasParts = [...stick.names.keys()].some((path) => /^parts\/[0-9a-f]{64}$/.test(path));
  return hasParts || has(stick, Name.journal) || has(stick, Name.stamp);
}

/** Fills in the sums, and returns the text that the signature covers. */
async function readLists({ stick, problems, sums }: Inspection): Promise<Buffer | undefined> {
  const lists: Buffer[] = [];
  for (const file of [Name.sums, Name.auditSums]) {
    await noting(problems, async () => {
      const list = await readWhole(stick, file);
      for (const [path, hash] of parseSums(list.toString("latin1"), file)) {
        if (path.startsWith(`${AUDIT}/`) !== (file === Name.auditSums)) throw damaged(file, `it may not list ${path}`);
        sums.set(path, hash);
      }
      lists.push(list);
    });
  }
  return lists.length === 2 ? Buffer.concat(lists) : undefined;
}

async function checkSignature(
  { stick, problems }: Inspection,
  signed: Buffer,
  keys?: TrustedKey[],
): Promise<Signature> {
  const distrust = (detail: string) => problems.push({ kind: "untrusted", path: Name.signature, detail });
  if (!has(stick, Name.signature)) {
    if (keys) distrust("it is absent, so the bundle is not signed");
    return { state: "none" };
  }
  const armoured = await noting(problems, () => readWhole(stick, Name.signature));
  const signer = armoured && signerOf(armoured.toString("latin1"), signed);
  if (!signer) {
    if (armoured)
      distrust(`the signature does not fit ${Name.sums} and ${Name.auditSums}; one of the three has changed`);
    return { state: "bad" };
  }
  const key = fingerprintOf(signer);
  if (!keys) return { state: "unchecked", key };
  if (keys.some(({ base64 }) => signer.equals(Buffer.from(base64, "base64")))) return { state: "trusted", key };
  distrust(`the signature was made by the key ${key}, which is not a trusted key`);
  return { state: "bad", key };
}

/** Whatever passes `sha256sum` must be what gets installed, so the two descriptions have to agree. */
async function checkAgainstManifest({ stick, problems, sums }: Inspection, manifest: Manifest): Promise<void> {
  const parts = partsOf(manifest);
  const needed = [...parts.map((part) => [partPath(part), part.hash]), ...Object.entries(manifest.lab)];
  const [unlisted] = needed.find(([path = "", hash]) => sums.get(path) !== hash) ?? [];
  if (unlisted)
    problems.push({ kind: "damaged", path: Name.sums, detail: `it and the manifest differ on ${unlisted}` });
  for (const part of parts) await noting(problems, () => locate(stick, partPath(part), part.bytes));
}
