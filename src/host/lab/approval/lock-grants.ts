import type { Lab } from "../../provision/lab-file/lab-file.ts";
import { isUrl } from "../../provision/lab-file/supplied.ts";
import type { Lock } from "../../provision/lock/lock-file.ts";
import { sourcePath } from "../../provision/supplies/local-source.ts";
import { type Supply, suppliesOf, titleOf } from "../../provision/supplies/supplies.ts";
import { realPathOf } from "../../system/real-path.ts";
import { type Grant, hashText, keyOf } from "./grant.ts";

/** The lock decides what is downloaded and built in, whatever lab.yaml says. */
export function lockGrants(lab: Lab, { sets, models = [], supplies = {} }: Lock): Grant[] {
  const file = lab.lockFile;
  return [
    ...Object.entries(sets).flatMap(([set, { packages }]) =>
      packages.map(({ name, version, build, hash, file: saved, path, bin }) => ({
        key: keyOf(set, name, version, build, hash, saved, path, bin),
        text: `The lock has the package ${name} ${version} (${set}, ${hashText(hash)}).`,
        file,
      })),
    ),
    ...models.map((model) => ({
      key: keyOf(
        model.name,
        model.from,
        model.source,
        model.revision,
        model.manifest.hash,
        model.blobs.map(({ hash }) => hash),
      ),
      text: `The lock has the model ${model.name}, from ${model.source} (${hashText(model.manifest.hash)}).`,
      file,
    })),
    ...Object.entries(supplies).map(([id, { hash }]) => ({
      key: keyOf(id, hash),
      text: `The lock has other content for ${id} (${hashText(hash)}).`,
      file,
    })),
  ];
}

/** The content of a supply's own folder or file, which may lie in a workspace even if lab.yaml does not. */
export function sourceGrant(lab: Lab, supply: Supply, hash: string): Grant {
  const source = sourcePath(lab, supply);
  return {
    key: keyOf(supply.id, hash),
    text: `The lab gets what ${realPathOf(source)} now holds, as ${titleOf(supply)} (${hashText(hash)}).`,
    file: source,
  };
}

/** What `after` takes from the supplies' sources, and `before` did not. */
export function newSourceGrants(lab: Lab, before: Lock | undefined, after: Lock): Grant[] {
  return suppliesOf(lab.config).flatMap((supply) => {
    const hash = after.supplies?.[supply.id]?.hash;
    return hash && !isUrl(supply.from) && hash !== before?.supplies?.[supply.id]?.hash
      ? sourceGrant(lab, supply, hash)
      : [];
  });
}
