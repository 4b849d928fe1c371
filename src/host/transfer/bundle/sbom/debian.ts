import { posix } from "node:path";
import { readAt } from "../extent.ts";
import type { LayerFile } from "./layer-files.ts";
import { fromTexts, type Licence, listed } from "./licence.ts";

/** What the images say of their Debian packages. apt's index, and so the lock, has none of it. */
export interface DebianFacts {
  /** Such as "13". */
  release?: string;
  licences: Map<string, Licence>;
  /** `NAME` or `NAME@VERSION` of each package's source, under which Debian files its advisories. */
  sources: Map<string, string>;
}

const DOC = /^usr\/share\/doc\/([^/]+)(\/copyright)?$/;
/** Of such a package, images/workbench/manuals.sh takes only the guide. */
const GUIDE = /^opt\/manuals\/([^/]+)-[^/-]+-guide\/copyright$/;

export function readDebian(files: LayerFile[]): DebianFacts {
  const textsAt = (wanted: string) => files.filter(({ path }) => path === wanted).map((file) => String(readAt(file)));
  return {
    release: /^VERSION_ID="?([\d.]+)/m.exec(textsAt("usr/lib/os-release").join("\n"))?.[1],
    licences: licencesOf(files),
    sources: new Map(textsAt("var/lib/dpkg/status").flatMap(sourcesIn)),
  };
}

function licencesOf(files: LayerFile[]): Map<string, Licence> {
  const licences = new Map<string, Licence>();
  const links = new Map<string, string>();
  for (const file of files) {
    const [, name] = DOC.exec(file.path) ?? GUIDE.exec(file.path) ?? [];
    if (!name) continue;
    if (file.link) links.set(name, posix.basename(file.link.replace(/\/(copyright)?$/, "")));
    else {
      const [place, text] = [`/${file.path}`, String(readAt(file))];
      const names = licencesIn(text);
      licences.set(name, names.length > 0 ? listed(names, place) : fromTexts([{ place, text }]));
    }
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

/** From dpkg's status file. A package that has its source's name and version has no such field. */
export function sourcesIn(status: string): [string, string][] {
  return status.split("\n\n").flatMap((record): [string, string][] => {
    const [, name] = /^Package: (\S+)$/m.exec(record) ?? [];
    const [, source, version] = /^Source: (\S+)(?: \((\S+)\))?$/m.exec(record) ?? [];
    return name && source ? [[name, version ? `${source}@${version}` : source]] : [];
  });
}
