import type { Package } from "./client.ts";

/** The packages in the output of `apt-cache show`. */
export function parseAptRecords(text: string): Package[] {
  return text.split(/\n\n+/).flatMap((stanza) => {
    const field = (key: string) => new RegExp(`^${key}: (\\S+)$`, "m").exec(stanza)?.[1];
    const [name, version, build, sha256] = ["Package", "Version", "Architecture", "SHA256"].map(field);
    if (!name || !version || !build || !sha256) return [];
    const file = `${name}_${version.replace(/^\d+:/, "")}_${build}.deb`;
    return [{ name, version, build, hash: `sha256:${sha256}`, file, bytes: Number(field("Size") ?? 0) }];
  });
}

/** `name=version` for each package that `apt-get --simulate install` would install. */
export function parseAptPlan(text: string): string[] {
  return [...text.matchAll(/^Inst (\S+) \((\S+) /gm)].map(([, name, version]) => `${name}=${version}`);
}

const DEBIAN_SUITE = /^(buster|bullseye|bookworm|trixie|forky|sid|(old)*stable|testing|unstable)(-security)?$/;

/** Debian's main and security archives among the `URI SUITE COMPONENT` lines of `apt-get indextargets`. */
export function findDebianArchives(targets: string): { main?: string; security?: string } {
  const archives = targets
    .split("\n")
    .map((line) => line.split(" "))
    .filter(([, suite = "", component]) => component === "main" && DEBIAN_SUITE.test(suite))
    .map(([uri = "", suite = ""]) => ({ uri, isSecurity: suite.endsWith("-security") }));
  // Vendors reuse Debian's suite names. Their archives seldom end in /debian, or come with a security twin.
  const security = archives.find(({ isSecurity }) => isSecurity)?.uri;
  const candidates = archives.filter(({ isSecurity }) => !isSecurity).map(({ uri }) => uri);
  const main =
    candidates.find((uri) => uri === security?.replace("-security", "")) ??
    candidates.find((uri) => /\/debian(\.list)?\/?$/.test(uri)) ??
    candidates[0];
  return { main, security };
}
