import { splitHash } from "../../../shared/system/hash.ts";

/** The files of a bundle. docs/bundle-format.md describes each. */
export const Name = {
  sums: "SHA256SUMS",
  signature: "SHA256SUMS.sig",
  manifest: "manifest.json",
  installer: "install.sh",
  readme: "README.txt",
  sbom: "sbom.cdx.json",
  auditSums: "audit/SHA256SUMS",
  stamp: "audit/stamp.json",
  /** Exists only while a bundle is being written. */
  journal: "unfinished.jsonl",
} as const;

export const LAB_FILES = ["lab.yaml", "lab.lock.json", "compose.yaml"] as const;
export type LabFile = (typeof LAB_FILES)[number];

export const PARTS = "parts";
/** All that may differ between two bundles of one lab lies in this folder, but for the signature. */
export const AUDIT = "audit";

export function partPath({ hash }: { hash: string }): string {
  return `${PARTS}/${splitHash(hash).hex}`;
}

const LITTER =
  /^(\._.*|\.DS_Store|\.Spotlight-V100|\.fseventsd|\.Trash(es|-\d+)?|\.TemporaryItems|\.DocumentRevisions-V100|\.apdisk|\.VolumeIcon\.icns|\.metadata_never_index|\.com\.apple\..*|__MACOSX|Icon\r|(eh)?Thumbs\.db|desktop\.ini|System Volume Information|\$RECYCLE\.BIN|RECYCLER|FOUND\.\d+|lost\+found|.*:Zone\.Identifier)$/i;

/** Whether an operating system left this file or folder, which nothing ever reads. */
export function isLitter(name: string): boolean {
  return LITTER.test(name);
}
