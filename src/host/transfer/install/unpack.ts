import { chmod, rename } from "node:fs/promises";
import { basename, dirname, join } from "node:path";
import { exists, ifPresent, readText, writeAtomically } from "../../../shared/system/files.ts";
import type { Job } from "../../job.ts";
import { versionPaths } from "../../provision/lab-file/installed.ts";
import { startMeter } from "../bundle/chunks.ts";
import { AUDIT, LAB_FILES, Name } from "../bundle/layout.ts";
import type { FileEntry } from "../bundle/manifest.ts";
import type { Admitted } from "./admit.ts";
import { installedCopies, wrongBase } from "./base.ts";
import { launcherText } from "./launcher.ts";
import { PARTIAL, placeFile } from "./place-file.ts";
import { engineFolderOf, type Installed, placeOf, type Version } from "./versions.ts";

/** The installed runtime's zstd. It travels uncompressed, so it can unpack everything else. */
export function zstdOf({ folder }: Version): string {
  return join(folder, "runtime", "bin", "zstd");
}

/** Puts every file of a bundle but its images in place. No other version is touched. Counts the files written. */
export async function unpackVersion(
  job: Job,
  bundle: Admitted,
  version: Version,
  installed: Installed,
): Promise<number> {
  const { home } = job;
  const { manifest, stick } = bundle;
  await writeDocuments(job, bundle, version);

  // The private engine takes its folder for whole as soon as it exists.
  const engine = engineFolderOf(home, manifest);
  const engineDraft = (await exists(engine)) ? engine : `${engine}${PARTIAL}`;
  const targetOf = (file: FileEntry) =>
    file.path.startsWith("engine/")
      ? join(engineDraft, file.path.slice("engine/".length))
      : placeOf(home, version, file);

  const objectOf = ({ hash }: FileEntry) => manifest.objects[hash] ?? { bytes: 0 };
  const needsZstd = (file: FileEntry) => Number(objectOf(file).parts?.some(({ unpacked }) => unpacked) ?? false);
  const total = manifest.files.reduce((sum, file) => sum + objectOf(file).bytes, 0);
  const meter = startMeter(job, "Installing programs and models", total);
  const copies = installedCopies(home, installed);
  const missing: string[] = [];
  let written = 0;
  for (const file of manifest.files.toSorted((a, b) => needsZstd(a) - needsZstd(b))) {
    const { bytes, parts } = objectOf(file);
    const mode = file.executable ? 0o755 : file.path.startsWith("store/") ? 0o444 : 0o644;
    const origin = { stick, parts, zstd: zstdOf(version), copies: copies.get(file.hash) ?? [] };
    const result = await placeFile({ target: targetOf(file), hash: file.hash, bytes, mode }, origin, meter);
    if (!result) missing.push(file.path);
    if (result === "written") written++;
    // Without the runtime there is no zstd to go on with.
    if (!result && file.path.startsWith("runtime/")) break;
  }
  if (missing.length > 0) throw wrongBase(manifest, installed, missing);
  if (engineDraft !== engine) await ifPresent(rename(engineDraft, engine));
  await ifPresent(chmod(join(home.models, "blobs"), 0o755));
  await writeAtomically(versionPaths(version.folder).launcher, launcherText(home, version), 0o755);
  return written;
}

/** The manifest comes first, so that `prune` knows what an abandoned install left. */
async function writeDocuments(job: Job, { documents }: Admitted, { folder }: Version): Promise<void> {
  const kept = [Name.manifest, Name.sbom, ...[...documents.keys()].filter((path) => path.startsWith(`${AUDIT}/`))];
  for (const path of kept) await writeAtomically(join(folder, path), documents.get(path) ?? "");
  for (const name of LAB_FILES) {
    const file = join(dirname(versionPaths(folder).lab), name);
    const [text, old] = [String(documents.get(name)), await ifPresent(readText(file))];
    if (old === text) continue;
    if (old !== undefined) {
      await writeAtomically(`${file}.edited`, old);
      job.progress({ type: "notice", text: `${file} had been changed. That copy is now ${basename(file)}.edited.` });
    }
    await writeAtomically(file, text);
  }
}
