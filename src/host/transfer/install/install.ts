import { createHash } from "node:crypto";
import { join } from "node:path";
import { Readable } from "node:stream";
import { writeAtomically } from "../../../shared/system/files.ts";
import type { AuditReport } from "../../audit/report/schema.ts";
import type { Job } from "../../job.ts";
import { writeJournal } from "../../lab/journal/append.ts";
import { keysOfSite } from "../../lab/site-policy/keys.ts";
import { readSitePolicies } from "../../lab/site-policy/read.ts";
import type { OpenBlob } from "../../provision/images/load.ts";
import { writeBuildRecord } from "../../provision/images/record.ts";
import { installPaths, versionPaths } from "../../provision/lab-file/installed.ts";
import { digestOf, type Meter, startMeter, watched } from "../bundle/chunks.ts";
import { blobsOf, type Manifest } from "../bundle/manifest.ts";
import type { Signature } from "../bundle/open.ts";
import { readObject } from "../bundle/read-object.ts";
import { formatKeys } from "../bundle/trust.ts";
import { activate } from "./activate.ts";
import { type Admitted, admitBundle, type TrustOptions } from "./admit.ts";
import { wrongBase } from "./base.ts";
import { mendPolicy, requirePolicyKept } from "./keep-policy.ts";
import { commandIn, putOnPath } from "./launcher.ts";
import type { Machine } from "./machine.ts";
import { leaveOneLab } from "./one-lab.ts";
import { type PreflightOptions, preflight } from "./preflight.ts";
import { installing } from "./system.ts";
import { unpackVersion, zstdOf } from "./unpack.ts";
import { type Installed, readInstalled, type Version } from "./versions.ts";

export type InstallOptions = TrustOptions & PreflightOptions;

export interface Installation {
  version: string;
  /** False when its audit did not pass. The version before it then still is. */
  isCurrent: boolean;
  replaced?: string;
  signature: Signature;
  /** What runs this version. */
  command: string;
  /** When the command's folder is not on PATH: the start-up files that now put it there. */
  startupFiles?: string[];
  /** The folder of an install for all users. */
  system?: string;
  filesWritten: number;
  build: Manifest["build"];
  report: AuditReport;
}

/** Installs a bundle beside the current version, audits it, and only then makes it current. */
export async function installBundle(
  job: Job,
  machine: Machine,
  folder: string,
  options: InstallOptions,
): Promise<Installation> {
  await mendPolicy(job.home, folder);
  const bundle = await admitBundle(job, folder, options);
  const { manifest, signature } = bundle;
  const paths = installPaths(job.home);
  const version = { id: manifest.version, folder: join(paths.versions, manifest.version), manifest };

  return installing(job, async () => {
    const installed = await readInstalled(job.home);
    await requirePolicyKept(job.home, manifest, signature);
    await preflight(job, machine, { bundle, version, installed }, options);
    const record = (result: string) =>
      writeJournal(job, {
        kind: "install",
        version: version.id,
        signature: signature.state,
        signer: signature.key,
        result,
      });
    // Its code runs from here on, whether or not it becomes current.
    await record("is being installed");
    try {
      const filesWritten = await unpackVersion(job, bundle, version, installed);
      await machine.loadImages(job, version, blobOpener(job, machine, bundle, version, installed));
      await writeBuildRecord(job.home, manifest.build);
      const report = await machine.audit(job, version);
      const result = {
        version: version.id,
        signature,
        system: job.home.system,
        filesWritten,
        build: manifest.build,
        report,
      };
      if (report.verdict !== "air-gapped") {
        await record(`was found ${report.verdict}, and is not current`);
        return { ...result, isCurrent: false, command: versionPaths(version.folder).launcher };
      }
      await leaveOneLab(job, manifest);
      const startupFiles = await putOnPath(job.home, options.shell);
      if (bundle.keys) await writeAtomically(paths.trusted, formatKeys(bundle.keys));
      // An old copy of the current bundle must not make it look older.
      const packed = [bundle.packed, installed.current?.id === version.id ? installed.current.record?.packed : ""];
      await activate(
        job.home,
        version,
        { packed: packed.filter(Boolean).sort().at(-1) ?? bundle.packed, signature, command: commandIn(options.shell) },
        installed,
      );
      await record("is current");
      // install.sh reads no policy, so it learns the site's keys from here.
      const ofSite = keysOfSite(await readSitePolicies(job.home));
      if (ofSite?.length) await writeAtomically(paths.trusted, formatKeys(ofSite));
      return {
        ...result,
        isCurrent: true,
        replaced: installed.current?.id,
        command: commandIn(options.shell),
        startupFiles,
      };
    } catch (error) {
      // The disk may be full, and the first error is the one to report.
      await record("was not finished").catch(() => {});
      throw error;
    } finally {
      // Loading gave the new images the name `latest`, which belongs to the current ones.
      const { current } = await readInstalled(job.home);
      if (current && current.id !== version.id)
        await machine.loadImages(job, current, () => Promise.reject()).catch(() => {});
    }
  });
}

/** Streams each blob that the engine asks for straight from the parts. */
function blobOpener(job: Job, machine: Machine, bundle: Admitted, version: Version, installed: Installed): OpenBlob {
  const { manifest, stick } = bundle;
  const total = [...new Set(blobsOf(manifest.build).map(({ hash }) => manifest.objects[hash]))].reduce(
    (sum, object) => sum + (object?.parts ? object.bytes : 0),
    0,
  );
  let meter: Meter | undefined;

  /** Some engines want every layer of an image again, so those that an update leaves out are fetched from them. */
  async function* fromEngine(hash: string): AsyncGenerator<Buffer> {
    const holder = [installed.current, ...installed.all].find((each) => each?.record && each.manifest.objects[hash]);
    const whole = createHash("sha256");
    if (holder) yield* watched(machine.readLayer(job, holder, hash), (chunk) => whole.update(chunk));
    const title = blobsOf(manifest.build).find((blob) => blob.hash === hash)?.title ?? hash;
    if (digestOf(whole) !== hash) throw wrongBase(manifest, installed, [`${title}, in the engine`]);
  }

  return async (hash) => {
    const parts = manifest.objects[hash]?.parts;
    meter ??= startMeter(job, "Installing images", total);
    const chunks = parts
      ? watched(readObject(stick, { hash, parts }, zstdOf(version)), (chunk) => meter?.(chunk.length))
      : fromEngine(hash);
    return Readable.from(chunks, { objectMode: false });
  };
}
