import { join, relative } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import type { FolderPair } from "../../../shared/agent/host-folders.ts";
import { isInside } from "../../../shared/system/inside.ts";

/** Between the paths of an editor on the host and those of the lab. With no pairs, they are the same. */
export class HostPaths {
  /** Editors escape a path in different ways, and know a file only by their own. */
  readonly #uris = new Map<string, string>();

  constructor(private pairs: FolderPair[]) {}

  fileOf(uri: string): string {
    const path = fileURLToPath(uri);
    const pair = this.pairs.find(({ host }) => isInside(host, path));
    // A folder may have two names on the host, through a link. The editor's is the one to answer with.
    if (pair) this.pairs = [pair, ...this.pairs.filter((each) => each !== pair)];
    const file = pair ? join(pair.lab, relative(pair.host, path)) : path;
    this.#uris.set(file, uri);
    return file;
  }

  uriOf(file: string): string {
    const pair = this.pairs.find(({ lab }) => isInside(lab, file));
    return this.#uris.get(file) ?? pathToFileURL(pair ? join(pair.host, relative(pair.lab, file)) : file).href;
  }
}
