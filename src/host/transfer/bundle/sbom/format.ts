import own from "../../../../../package.json" with { type: "json" };
import { splitHash } from "../../../../shared/system/hash.ts";
import type { BuildRecord } from "../../../provision/images/record.ts";
import { type Lock, packagesOf, setsOf } from "../../../provision/lock/lock-file.ts";
import { MANUALS, type SetName, sourceOf } from "../../../provision/lock/requests.ts";
import type { Package } from "../../../provision/packages/client.ts";
import type { DebianFacts } from "./debian.ts";
import { type GoProgram, type LinkedModule, linkedModules, STDLIB } from "./go-modules.ts";
import { declared, type Licence, unstated } from "./licence.ts";
import { opencodeLicence } from "./opencode-licence.ts";

export interface SbomFacts {
  lock: Lock;
  build: BuildRecord;
  debian: DebianFacts;
  /** Those that were read from files: a supply's or a model's by its bom-ref, and a package's by its hash. */
  licences: Map<string, Licence>;
  goPrograms: GoProgram[];
  /** The npm packages that are compiled into airlab. */
  libraries: { name: string; version: string; license?: string }[];
}

/** A CycloneDX component. Its type makes sure that none goes without a licence, or the reason. */
interface Entry {
  "bom-ref": string;
  licence: Licence;
  notes?: Record<string, string>;
  [field: string]: unknown;
}

const COLLECTION = unstated("It is a collection. Each package in it has an entry, with its own licence.");

/** A CycloneDX document with no time or serial number, so that the same lab gives the same text. */
export function formatSbom(facts: SbomFacts): string {
  const { lock, build, debian, licences, goPrograms, libraries } = facts;
  const licenceOf = (ref: string) =>
    licences.get(ref) ?? unstated("It is in the lock, and in no image or model store.");
  const entries: Entry[] = [
    ...Object.entries(build.images).map(([name, { digest }]) => ({
      type: "container",
      "bom-ref": `image:${name}`,
      name: `airlab/${name}`,
      version: digest,
      hashes: hashes(digest),
      licence: COLLECTION,
    })),
    // A scanner picks Debian's advisories by the release.
    ...(debian.release
      ? [
          {
            type: "operating-system",
            "bom-ref": "os:debian",
            name: "debian",
            version: debian.release,
            licence: COLLECTION,
          },
        ]
      : []),
    ...libraries.map(({ name, version, license }) => {
      const purl = npmUrl(name, version);
      return { type: "library", "bom-ref": purl, name, version, purl, licence: declared(license, "its package.json") };
    }),
    ...packageEntries(facts),
    ...linkedModules(goPrograms).map(goEntry),
    ...Object.entries(lock.supplies ?? {}).map(([id, { hash }]) => ({
      type: id.startsWith("library:") ? "library" : "application",
      "bom-ref": id,
      name: id.replace(/^\w+:/, ""),
      hashes: hashes(hash),
      licence: licenceOf(id),
    })),
    ...(lock.models ?? []).map(({ name, manifest }) => ({
      type: "machine-learning-model",
      "bom-ref": `model:${name}`,
      name,
      hashes: hashes(manifest.hash),
      licence: licenceOf(`model:${name}`),
    })),
  ];
  const { name, version, license } = own;
  const licence = declared(license, "its package.json");
  const component = componentOf({ type: "application", "bom-ref": name, name, version, licence });
  const head = JSON.stringify({ bomFormat: "CycloneDX", specVersion: "1.6", version: 1, metadata: { component } });
  // One component a line, so that two bundles compare well.
  const lines = [...new Map(entries.map((each) => [each["bom-ref"], JSON.stringify(componentOf(each))])).values()];
  return `${head.slice(0, -1)},"components":[\n${lines.join(",\n")}\n]}\n`;
}

function componentOf({ licence: { choices, source, unknown }, notes, ...fields }: Entry): object {
  const all = Object.entries({ ...notes, "licence-source": source, "licence-unknown": unknown });
  const properties = all.flatMap(([name, value]) => (value ? [{ name: `airlab:${name}`, value }] : []));
  return { ...fields, licenses: choices, properties };
}

function packageEntries(facts: SbomFacts): Entry[] {
  const found = new Map<string, { pkg: Package; set: SetName; sets: Set<SetName> }>();
  for (const set of setsOf(facts.lock)) {
    for (const pkg of packagesOf(facts.lock, set)) {
      const ref = packageUrl(set, pkg);
      found.set(ref, { pkg, set, sets: (found.get(ref)?.sets ?? new Set<SetName>()).add(set) });
    }
  }
  return [...found].map(([ref, { pkg, set, sets }]) => {
    const onlyBuilds = [...sets].every((each) => each.endsWith("/builder") || each === MANUALS);
    return {
      type: "library",
      "bom-ref": ref,
      name: pkg.name,
      version: pkg.version,
      ...(onlyBuilds && { scope: "excluded" }),
      purl: sourceOf(set) === "debian" ? ref + debianQualifiers(facts.debian, pkg) : ref,
      hashes: hashes(pkg.hash),
      licence: packageLicence(facts, set, pkg, onlyBuilds),
      notes: { sets: [...sets].join(" ") },
    };
  });
}

function packageLicence({ debian, licences }: SbomFacts, set: SetName, pkg: Package, onlyBuilds: boolean): Licence {
  if (sourceOf(set) === "debian") {
    const why = onlyBuilds ? "It is used only to build, so no" : "No";
    return debian.licences.get(pkg.name) ?? unstated(`${why} image has its copyright file.`);
  }
  if (set === "npm/opencode" && !pkg.license) return opencodeLicence(pkg.version);
  return licences.get(pkg.hash) ?? declared(pkg.license, `its ${sourceOf(set)} metadata`);
}

function goEntry({ path, version, licence, programs }: LinkedModule): Entry {
  const purl = `pkg:golang/${path.split("/").map(encodeURIComponent).join("/")}${version ? `@${encodeURIComponent(version)}` : ""}`;
  return {
    type: "library",
    "bom-ref": version ? purl : `${purl} in ${programs}`,
    name: path,
    version,
    purl,
    // The NVD files the standard library's advisories under this name.
    ...(path === STDLIB && { cpe: `cpe:2.3:a:golang:go:${version}:-:*:*:*:*:*:*` }),
    licence,
    notes: { programs: programs.join(" ") },
  };
}

function packageUrl(set: SetName, { name, version, build, path }: Package): string {
  const id = `${encodeURIComponent(name)}@${encodeURIComponent(version)}`;
  if (sourceOf(set) === "debian") return `pkg:deb/debian/${id}?arch=${build}`;
  if (sourceOf(set) === "conda") return `pkg:conda/${id}?build=${build}&channel=conda-forge&subdir=${path}`;
  return sourceOf(set) === "pip" ? `pkg:pypi/${id}` : npmUrl(name, version);
}

function debianQualifiers({ release, sources }: DebianFacts, { name }: Package): string {
  const qualifiers = Object.entries({ distro: release && `debian-${release}`, upstream: sources.get(name) });
  return qualifiers.map(([key, value]) => (value ? `&${key}=${encodeURIComponent(value)}` : "")).join("");
}

function npmUrl(name: string, version: string): string {
  return `pkg:npm/${name.replace("@", "%40")}@${encodeURIComponent(version)}`;
}

function hashes(hash: string): object[] {
  const { algorithm, hex } = splitHash(hash);
  return [{ alg: algorithm.replace("sha", "SHA-"), content: hex }];
}
