import { basename, join, relative } from "node:path";
import { badInput } from "../../../shared/error.ts";
import { isInside } from "../../../shared/system/inside.ts";
import { filesUnder, isFile, isFolder } from "../../../shared/task/paths.ts";
import { printable } from "../../../shared/text/printable.ts";
import type { Lab } from "../../provision/lab-file/lab-file.ts";
import { BUNDLED_REFERENCES } from "../../provision/lab-file/references.ts";
import { realPathOf } from "../../system/real-path.ts";
import { type BundledFile, sourceOf } from "./contents.ts";
import { isLitter } from "./layout.ts";

/** Each file of the references is an object of its own, so that an update carries only those that changed. */
export async function referenceFiles({ file: labFile, config }: Lab): Promise<BundledFile[]> {
  const bundled: BundledFile[] = [];
  for (const [at, source] of (config.references ?? []).entries()) {
    const all = isFile(source) || isFolder(source) ? filesUnder(source) : [];
    const files = all.filter((file) => !relative(source, file).split("/").some(isLitter));
    if (files.length === 0)
      throw badInput(
        printable(`${source}, under references in ${labFile}, is missing or empty.`),
        "Correct it, or take it out.",
      );
    for (const file of files) {
      const path = join(BUNDLED_REFERENCES, `${at}`, basename(source), relative(source, file));
      if (/[\\\p{Cc}]/u.test(path) || path.length > 1000)
        throw badInput(printable(`The name of ${file} cannot go into a bundle.`), "Rename it.");
      // The folder may lie in a workspace, where a lab could plant a link to any file of the user's.
      if (!isInside(realPathOf(source), realPathOf(file)))
        throw badInput(printable(`${file} leads by a link out of ${source}.`), "Copy in what it points at.");
      const remedy = "It changed while it was read. Run this again.";
      bundled.push({ ...(await sourceOf(file, { compress: true, remedy })), path });
    }
  }
  return bundled;
}
