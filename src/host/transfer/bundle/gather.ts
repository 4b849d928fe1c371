import { stat } from "node:fs/promises";
import { basename, join } from "node:path";
import own from "../../../../package.json" with { type: "json" };
import { AirlabError, Exit } from "../../../shared/error.ts";
import { ifPresent, listFiles, readText } from "../../../shared/system/files.ts";
import { asset } from "../../assets.ts";
import type { Home } from "../../home.ts";
import type { Job } from "../../job.ts";
import { ownComposeFile } from "../../lab/compose/compose-file.ts";
import { clientRunner } from "../../lab/engine/client-runner.ts";
import { unpackPrograms } from "../../lab/engine/private-install.ts";
import type { Site } from "../../lab/site.ts";
import { BUNDLED_POLICY, bundledPolicy } from "../../lab/site-policy/read.ts";
import { blobPath } from "../../provision/images/blobs.ts";
import type { BuildRecord } from "../../provision/images/record.ts";
import { needsAvx2 } from "../../provision/lab-file/target.ts";
import { formatLock } from "../../provision/lock/lock-file.ts";
import { isNative } from "../../provision/packages/platform.ts";
import { auditOf } from "./audited.ts";
import { type BundledFile, type Contents, sourceOf } from "./contents.ts";
import { isLitter } from "./layout.ts";
import { blobsOf } from "./manifest.ts";
import { gatherModels } from "./models.ts";
import type { ObjectSource } from "./pack-object.ts";
import { engineFiles, requireZstd, runtimeFiles } from "./programs.ts";
import { referenceFiles } from "./references.ts";
import { gatherSbomFacts } from "./sbom/facts.ts";
import { formatSbom } from "./sbom/format.ts";
import { storeFiles } from "./sources.ts";

export interface GatherOptions {
  /** Adds every locked package, so that the lab can be built again. */
  sources?: boolean;
  allowUnaudited?: boolean;
  /** The file of a site policy. Without it, that of the installed bundle is passed on. */
  policy?: string;
}

/** Finds all that the offline machine needs. It needs no engine. */
export async function gatherContents(
  job: Job,
  { lab, lock, build }: Omit<Site, "engine">,
  { sources, allowUnaudited, policy }: GatherOptions = {},
): Promise<Contents> {
  const { home } = job;
  const { audit, report } = await auditOf(home, build, lock.config);
  if (audit !== "air-gapped" && !allowUnaudited) {
    throw new AirlabError(
      audit === "none"
        ? "These images have not had a full audit."
        : `These images failed their audit: it said ${audit}.`,
      "Run `airlab audit`. Or add --allow-unaudited, and the bundle will say so.",
      Exit.no,
    );
  }
  const references = await referenceFiles(lab);
  job.progress({ type: "step", text: "Gathering Node, the engine and airlab" });
  const run = clientRunner(job, lab.config.clients);
  const runtime = await unpackPrograms(job, lock, "conda/node", run);
  const engine = await unpackPrograms(job, lock, "conda/engine", run);
  const blobs = await imageBlobs(home, build);
  const models = await gatherModels(home, lock, lab.config);
  const programs = [...(await runtimeFiles(runtime)), ...(await engineFiles(engine))];
  // The locked zstd gives the same parts on every machine that can run it.
  const zstd = isNative(lock.platform) ? join(runtime, "bin", "zstd") : await requireZstd();
  // Line ends differ between checkouts of one lab, and mean nothing.
  const textOf = async (file: string) => (await readText(file)).replaceAll("\r\n", "\n");
  return {
    lab: {
      "lab.yaml": await textOf(lab.file),
      "lab.lock.json": formatLock(lock),
      "compose.yaml": await textOf((await ownComposeFile(lab)) ?? asset("compose.yaml")),
    },
    build,
    blobs,
    files: [
      ...(await ownFiles()),
      ...(await policyFile(policy ?? (await bundledPolicy(home)))),
      ...programs,
      ...references,
      ...models.files,
      ...(sources ? await storeFiles(home, lock) : []),
    ],
    sbom: formatSbom(await gatherSbomFacts(job, { lab, lock, build }, programs, zstd)),
    audit,
    report,
    memoryBytes: models.memoryBytes,
    engine: basename(engine),
    platform: lock.platform,
    needsAvx2: needsAvx2(lab.config),
    zstd,
  };
}

export function imageBlobs(home: Home, build: BuildRecord): Promise<ObjectSource[]> {
  const remedy = "Delete it if it is there, and run `airlab build`.";
  const hashes = new Set(blobsOf(build).map(({ hash }) => hash));
  return Promise.all([...hashes].map((hash) => sourceOf(blobPath(home, hash), { hash, compress: true, remedy })));
}

async function policyFile(file: string | undefined): Promise<BundledFile[]> {
  if (file === undefined) return [];
  return [{ ...(await sourceOf(file, { compress: false, remedy: "Check --policy." })), path: BUNDLED_POLICY }];
}

/** The files of airlab's own package, unchanged, since the images' key is made from them. lib/ would need node_modules. */
async function ownFiles(): Promise<BundledFile[]> {
  const files: BundledFile[] = [];
  for (const entry of [...own.files.filter((name) => name !== "lib"), "package.json", "LICENSE"]) {
    const info = await ifPresent(stat(asset(entry)));
    const paths = info?.isDirectory()
      ? (await listFiles(asset(entry))).map((name) => `${entry}/${name}`)
      : info
        ? [entry]
        : [];
    for (const path of paths.filter((each) => !each.split("/").some(isLitter))) {
      const source = await sourceOf(asset(path), {
        compress: true,
        remedy: "It changed while it was read. Run this again.",
      });
      files.push({ ...source, path: `airlab/${path}` });
    }
  }
  return files;
}
