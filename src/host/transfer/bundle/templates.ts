import { AirlabError } from "../../../shared/error.ts";
import { readText } from "../../../shared/system/files.ts";
import { splitHash } from "../../../shared/system/hash.ts";
import { asset } from "../../assets.ts";
import { PLATFORMS } from "../../provision/packages/platform.ts";
import { auditWarning, type FileEntry, type Manifest } from "./manifest.ts";

/** The files that the command line needs to install a bundle. */
const COMMAND_LINE = ["airlab/dist/cli.mjs", "airlab/dist/main.js"];

export function renderInstaller(manifest: Manifest): Promise<string> {
  const needed = manifest.since
    ? []
    : manifest.files.filter(({ path }) => /^runtime\//.test(path) || COMMAND_LINE.includes(path));
  const lines = needed.flatMap((file) => bootstrapLines(manifest, file));
  // zstd itself comes uncompressed, and must be whole before the first part that needs it.
  const ordered = [
    ...lines.filter((line) => line.startsWith("copy")),
    ...lines.filter((line) => !line.startsWith("copy")),
  ];
  return render("install.sh", {
    MACHINE: PLATFORMS[manifest.platform].uname,
    SINCE: manifest.since ?? "",
    FILES: ordered.join("\n"),
  });
}

export function renderReadme({ version, since, audit, platform }: Manifest): Promise<string> {
  return render("README.txt", {
    VERSION: version,
    PROCESSOR: PLATFORMS[platform].title,
    KIND: since ? `It is an update, and needs version ${since} to be installed.` : "It holds the whole lab.",
    AUDIT: auditWarning(audit)[0] ?? "Its images passed their audit where they were built: see audit/report.html.",
  });
}

function bootstrapLines({ objects }: Manifest, { path, hash }: FileEntry): string[] {
  if (!/^[\w./+-]+$/.test(path)) throw new AirlabError(`${path} cannot be named in install.sh.`, "Rename it.");
  return (objects[hash]?.parts ?? []).map(({ hash: part, unpacked }) => {
    const [verb, limit] = unpacked === undefined ? ["copy", ""] : ["unpack", ` ${unpacked}`];
    return `${verb} ${path} ${splitHash(part).hex}${limit}`;
  });
}

async function render(name: string, values: Record<string, string>): Promise<string> {
  return (await readText(asset("templates", name))).replace(/@([A-Z]+)@/g, (whole, key) => values[key] ?? whole);
}
