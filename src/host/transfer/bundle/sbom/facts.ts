import { posix } from "node:path";
import { readText } from "../../../../shared/system/files.ts";
import { asset } from "../../../assets.ts";
import type { Job } from "../../../job.ts";
import type { Site } from "../../../lab/site.ts";
import { blobPath } from "../../../provision/images/blobs.ts";
import { type Lock, packagesOf } from "../../../provision/lock/lock-file.ts";
import { isLicenceFile, MAX_LICENCE_BYTES } from "../../../provision/models/licence-files.ts";
import { suppliesOf } from "../../../provision/supplies/supplies.ts";
import type { BundledFile } from "../contents.ts";
import { type Extent, readAt, wholeFile } from "../extent.ts";
import { blobsOf } from "../manifest.ts";
import { readDebian } from "./debian.ts";
import type { SbomFacts } from "./format.ts";
import { findGoPrograms } from "./go-programs.ts";
import { type LayerFile, layerFiles } from "./layer-files.ts";
import { fromTexts, type Licence, unstated } from "./licence.ts";
import { modelLicence } from "./model-licence.ts";

/** Reads what the lock does not say from the things themselves. `programs` are those that run outside the images. */
export async function gatherSbomFacts(
  job: Job,
  { lab, lock, build }: Omit<Site, "engine">,
  programs: BundledFile[],
  zstd: string,
): Promise<SbomFacts> {
  const layers = new Set(blobsOf(build).flatMap(({ chain, hash }) => (chain ? [blobPath(job.home, hash)] : [])));
  const files = [...layers].flatMap(layerFiles);
  const shipped = new Map<string, Extent>([
    ...files.map((file) => [`/${file.path}`, file] as const),
    ...programs.map(({ path, file }) => [path, wholeFile(file)] as const),
  ]);
  const licences = npmLicences(lock, files);
  for (const { id, prefix } of suppliesOf(lab.config)) licences.set(id, licenceUnder(prefix, files));
  for (const model of lock.models ?? [])
    licences.set(`model:${model.name}`, await modelLicence(job.home.models, model));
  return {
    lock,
    build,
    debian: readDebian(files),
    licences,
    goPrograms: await findGoPrograms(job, lock, shipped, zstd),
    libraries: JSON.parse(await readText(asset("dist/libraries.json"))),
  };
}

/** Older packages have a licence file and no such field. */
function npmLicences(lock: Lock, files: LayerFile[]): Map<string, Licence> {
  const silent = packagesOf(lock, "npm/workbench").filter(({ license }) => !license);
  return new Map(silent.map(({ hash, path }) => [hash, licenceUnder(`/opt/npm/${path}`, files)]));
}

/** From the licence files at the top of an installed folder, or where `make install` puts them. */
export function licenceUnder(folder: string, files: LayerFile[]): Licence {
  const texts = files.flatMap((file) => {
    const place = `/${file.path}`;
    if (!place.startsWith(`${folder}/`) || !isLicenceFile(place) || file.link) return [];
    const isItsOwn = /^(\/share\/(doc|licenses)(\/[^/]+)?)?$/.test(posix.dirname(place).slice(folder.length));
    return isItsOwn ? [{ place, text: String(readAt(file, 0, MAX_LICENCE_BYTES)) }] : [];
  });
  if (texts.length > 0) return fromTexts(texts);
  return unstated(
    `No metadata states one, and there is no licence file in ${folder}, its share/doc or its share/licenses.`,
  );
}
