import { z } from "zod";
import type { Job } from "../job.ts";
import { HASH_PATTERN } from "../system/hash.ts";

const word = z.string().regex(/^[\w@][\w@/.+:~!-]*$/);
const inside = z.string().refine((path) => /^[\w@./+-]+$/.test(path) && !path.split("/").includes(".."));

export const packageSchema = z.object({
  name: word,
  version: word,
  /** Debian's architecture, conda's build string, or "any" for npm. */
  build: word,
  hash: z.string().regex(HASH_PATTERN),
  /** The file's name, which clients need to install it. */
  file: z.string().regex(/^\w[\w.+~!-]*$/),
  bytes: z.number().optional(),
  license: z.string().optional(),
  /** conda: the channel's subfolder. npm: the place under node_modules. */
  path: inside.optional(),
  /** npm: the programs that it provides. */
  bin: z.record(inside, inside).optional(),
});
export type Package = z.output<typeof packageSchema>;

export const SOURCES = ["debian", "conda", "npm"] as const;
export type Source = (typeof SOURCES)[number];

/** Packages that are installed together, and what was asked for to get them. */
export interface PackageSet {
  request: string[];
  packages: Package[];
}

/** One of the ordinary package clients, with the mirror, proxy and certificates that its user gave it. */
export interface Client {
  /** The whole closure of `request`. Versions in `prefer` are kept where they can be. */
  resolve(request: string[], prefer: Package[]): Promise<Package[]>;
  /** Downloads into `folder`, at any depth. The caller checks the hashes. */
  download(packages: Package[], folder: string): Promise<void>;
  /** Whether a file name in that folder is this package's. */
  isFileOf(pkg: Package, name: string): boolean;
  /** Those of `packages` that the mirror no longer has. Only Debian drops versions. */
  dropped?(packages: Package[]): Promise<Package[]>;
}

export type ClientFactory = (job: Job, scratch: string) => Client;
