import { join } from "node:path";
import { blobPath } from "../../../../shared/model/store-paths.ts";
import { readText } from "../../../../shared/system/files.ts";
import type { LockedModel } from "../../../provision/lock/locked-model.ts";
import { readGguf } from "../../../provision/models/formats/gguf.ts";
import { licenceName } from "../../../provision/models/licence-files.ts";
import { Type } from "../../../provision/models/manifest.ts";
import { fromTexts, type Licence, listed, unstated } from "./licence.ts";

/** From the model's licence layers, or else from the header of its weights. */
export async function modelLicence(store: string, { name, from, blobs }: LockedModel): Promise<Licence> {
  const pathsOf = (wanted: string) => blobs.filter(({ type }) => type === wanted).map(({ hash }) => blobPath(hash));
  const layers = await Promise.all(
    pathsOf(Type.licence).map(async (path) => ({
      place: `models/${path}`,
      text: (await readText(join(store, path))).trim(),
    })),
  );
  const written = layers.filter(({ text }) => text);
  if (written.length > 0) {
    const licence = fromTexts(written.filter(({ text }) => !isName(text)));
    const source = written.map(({ place }) => place).join(", ");
    const ids = licence.choices.flatMap((choice) =>
      "license" in choice && "id" in choice.license ? choice.license.id : [],
    );
    // A text of the makers' own is known by its title.
    const titles = written.filter(({ text }) => isName(text) || ids.length === 0).map(({ text }) => titleOf(text));
    return { ...licence, source, choices: [...listed(titles, source).choices, ...licence.choices] };
  }
  const [weights = ""] = pathsOf(Type.weights);
  const { metadata } = await readGguf(join(store, weights), name);
  const stated = licenceName(metadata["general.license"], metadata["general.license.name"]);
  if (stated.length > 0) return listed(stated, `general.license in models/${weights}`);
  const again = from === "hub" ? " If its card states one, add the model again." : "";
  return unstated(`It has no licence layer, and its GGUF header has no general.license.${again}`);
}

const titleOf = (text: string) => (text.split("\n", 1)[0] ?? "").trim().slice(0, 200);
const isName = (text: string) => text === titleOf(text);
