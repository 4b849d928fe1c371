import { Parser } from "tar";
import { isLicenceFile } from "../../../provision/models/licence-files.ts";
import { drain, readRange } from "../chunks.ts";
import { type Extent, wholeFile } from "../extent.ts";
import { decompress } from "../zstd.ts";
import { storedMembers } from "./zip.ts";

const FOLDER = "info/licenses/";

/** The licence files that a .conda package carries, by their paths in it. Installing it leaves them out. */
export async function condaLicences(file: string, zstd: string): Promise<Map<string, string>> {
  const members = [...storedMembers(wholeFile(file))];
  // rattler-build puts them with the metadata, and conda-build with the programs.
  for (const kind of ["info-", "pkg-"]) {
    const [, member] = members.find(([name]) => name.startsWith(kind)) ?? [];
    const texts = member && (await licencesInTar(member, zstd));
    if (texts?.size) return texts;
  }
  return new Map();
}

async function licencesInTar({ file, start, bytes }: Extent, zstd: string): Promise<Map<string, string>> {
  const texts = new Map<string, string>();
  const parser = new Parser({
    filter: (path) => path.startsWith(FOLDER) && isLicenceFile(path),
    onReadEntry(entry) {
      const chunks: Buffer[] = [];
      entry.on("data", (chunk) => chunks.push(chunk));
      entry.on("end", () => entry.type === "File" && texts.set(entry.path, String(Buffer.concat(chunks))));
    },
  });
  await drain(decompress(zstd, readRange(file, start, bytes)), (chunk) => parser.write(chunk));
  parser.end();
  return texts;
}
