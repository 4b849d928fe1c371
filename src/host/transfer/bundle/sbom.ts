import own from "../../../../package.json" with { type: "json" };
import { splitHash } from "../../../shared/system/hash.ts";
import type { BuildRecord } from "../../provision/images/record.ts";
import { type Lock, packagesOf, setsOf } from "../../provision/lock/lock-file.ts";
import { type SetName, sourceOf } from "../../provision/lock/requests.ts";
import type { Package } from "../../provision/packages/client.ts";

export interface SbomFacts {
  lock: Lock;
  build: BuildRecord;
  debianLicences: Map<string, string[]>;
  /** The licence that comes with each model, by the model's name. */
  modelLicences: Map<string, string>;
  /** The npm packages that are compiled into airlab. */
  libraries: { name: string; version: string; license?: string }[];
}

interface Component {
  "bom-ref": string;
  [field: string]: unknown;
}

const UNSTATED = "NOASSERTION";
const SPDX_EXPRESSION = /^\(?[\w.+-]+\)?( (AND|OR|WITH) \(?[\w.+-]+\)?)*$/;

/** A CycloneDX document with no time or serial number, so that the same lab gives the same text. */
export function formatSbom(facts: SbomFacts): string {
  const { lock, build, modelLicences, libraries } = facts;
  const components: Component[] = [
    ...Object.entries(build.images).map(([name, { digest }]) => ({
      type: "container",
      "bom-ref": `image:${name}`,
      name: `airlab/${name}`,
      version: digest,
      hashes: hashes(digest),
    })),
    ...libraries.map(({ name, version, license }) => {
      const purl = npmUrl(name, version);
      return { type: "library", "bom-ref": purl, name, version, purl, licenses: declared(license) };
    }),
    ...packageComponents(facts),
    ...Object.entries(lock.supplies ?? {}).map(([id, { hash }]) => ({
      type: id.startsWith("library:") ? "library" : "application",
      "bom-ref": id,
      name: id.replace(/^\w+:/, ""),
      hashes: hashes(hash),
      licenses: named([UNSTATED]),
    })),
    ...(lock.models ?? []).map(({ name, manifest }) => ({
      type: "machine-learning-model",
      "bom-ref": `model:${name}`,
      name,
      hashes: hashes(manifest.hash),
      licenses: named([modelLicences.get(name) ?? UNSTATED]),
    })),
  ];
  const component = { type: "application", name: own.name, version: own.version, licenses: declared(own.license) };
  const head = JSON.stringify({ bomFormat: "CycloneDX", specVersion: "1.6", version: 1, metadata: { component } });
  // One component a line, so that two bundles compare well.
  const lines = [...new Map(components.map((each) => [each["bom-ref"], JSON.stringify(each)])).values()];
  return `${head.slice(0, -1)},"components":[\n${lines.join(",\n")}\n]}\n`;
}

function packageComponents({ lock, debianLicences }: SbomFacts): Component[] {
  const found = new Map<string, { pkg: Package; sets: Set<SetName> }>();
  for (const set of setsOf(lock)) {
    for (const pkg of packagesOf(lock, set)) {
      const purl = packageUrl(set, pkg);
      found.set(purl, { pkg, sets: (found.get(purl)?.sets ?? new Set<SetName>()).add(set) });
    }
  }
  return [...found].map(([purl, { pkg, sets }]) => {
    const stated = debianLicences.get(pkg.name);
    // A copyright file in free prose is all that some packages have.
    const ofDebian = stated?.length ? stated : [stated ? `See /usr/share/doc/${pkg.name}/copyright` : UNSTATED];
    return {
      type: "library",
      "bom-ref": purl,
      name: pkg.name,
      version: pkg.version,
      ...([...sets].every((set) => set.endsWith("/builder")) && { scope: "excluded" }),
      purl,
      hashes: hashes(pkg.hash),
      licenses: purl.startsWith("pkg:deb/") ? named(ofDebian) : declared(pkg.license),
      properties: [{ name: "airlab:sets", value: [...sets].join(" ") }],
    };
  });
}

function packageUrl(set: SetName, { name, version, build, path }: Package): string {
  const id = `${encodeURIComponent(name)}@${encodeURIComponent(version)}`;
  if (sourceOf(set) === "debian") return `pkg:deb/debian/${id}?arch=${build}`;
  if (sourceOf(set) === "conda") return `pkg:conda/${id}?build=${build}&channel=conda-forge&subdir=${path}`;
  return npmUrl(name, version);
}

function npmUrl(name: string, version: string): string {
  return `pkg:npm/${name.replace("@", "%40")}@${encodeURIComponent(version)}`;
}

function hashes(hash: string): object[] {
  const { algorithm, hex } = splitHash(hash);
  return [{ alg: algorithm.replace("sha", "SHA-"), content: hex }];
}

function declared(licence = UNSTATED): object[] {
  return licence !== UNSTATED && SPDX_EXPRESSION.test(licence) ? [{ expression: licence }] : named([licence]);
}

function named(licences: string[]): object[] {
  return licences.map((name) => ({ license: { name } }));
}
