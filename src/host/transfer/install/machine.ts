import type { AuditReport } from "../../audit/report/schema.ts";
import type { Check } from "../../evidence.ts";
import type { Job } from "../../job.ts";
import type { OpenBlob } from "../../provision/images/load.ts";
import type { Manifest } from "../bundle/manifest.ts";
import type { Version } from "./versions.ts";

/** What installing asks of the workstation, beyond its files. */
export interface Machine {
  /** Whether it can run this lab. It changes nothing. */
  inspect(job: Job, manifest: Manifest): Promise<{ checks: Check[]; imagesInHome: boolean }>;
  /** Makes sure that the engine has the version's images, and names them `latest`. */
  loadImages(job: Job, version: Version, open: OpenBlob): Promise<void>;
  /** A layer that the engine has as part of `holder`'s images, unchecked. It is empty if the engine has lost it. */
  readLayer(job: Job, holder: Version, hash: string): AsyncIterable<Buffer>;
  /** Removes this home's images and stages but for those with these tags, and returns the tags that went. */
  dropImages(job: Job, keep: Set<string>): Promise<string[]>;
  /** The full audit, run by that version's own airlab. */
  audit(job: Job, version: Version): Promise<AuditReport>;
}
