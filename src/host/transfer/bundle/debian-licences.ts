import { posix } from "node:path";
import { list } from "tar";

const DOC = /^(?:\.\/)?usr\/share\/doc\/([^/]+)(\/copyright|\/?)$/;

/** The licences that each Debian package's copyright file names. apt's index has none, but the layers have these. */
export function debianLicences(layers: string[]): Map<string, string[]> {
  const licences = new Map<string, string[]>();
  const links = new Map<string, string>();
  for (const file of layers) {
    list({
      file,
      sync: true,
      maxReadSize: 1 << 18,
      filter: (path) => DOC.test(path),
      onReadEntry(entry) {
        const name = DOC.exec(entry.path)?.[1] ?? "";
        if (entry.linkpath) links.set(name, posix.basename(entry.linkpath.replace(/\/(copyright)?$/, "")));
        if (entry.type !== "File") return;
        const chunks: Buffer[] = [];
        entry.on("data", (chunk) => chunks.push(chunk));
        entry.on("end", () => licences.set(name, licencesIn(String(Buffer.concat(chunks)))));
      },
    });
  }
  // Packages of one source share a copyright file.
  for (const [name, target] of links) {
    const shared = licences.get(target) ?? licences.get(links.get(target) ?? "");
    if (shared) licences.set(name, shared);
  }
  return licences;
}

/** From the fields of Debian's machine-readable form, or else from references to the common licences. */
export function licencesIn(copyright: string): string[] {
  const fields = [...copyright.matchAll(/^License:[ \t]*(\S.*)$/gm)];
  const found = fields.length > 0 ? fields : [...copyright.matchAll(/common-licenses\/([\w.+-]*\w)/g)];
  return [...new Set(found.map(([, name = ""]) => name.trim()))].sort();
}
