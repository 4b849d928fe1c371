import * as z from "zod";
import { AirlabError, Exit } from "../../../shared/error.ts";
import { HASH_PATTERN } from "../../../shared/system/hash.ts";
import { ProgramFailure, type Runner } from "../../system/program.ts";
import type { Platform } from "./platform.ts";

const word = z.string().regex(/^[\w@][\w@/.+:~!-]*$/);
const inside = z.string().refine((path) => /^[\w@./+-]+$/.test(path) && !path.split("/").includes(".."));

export const packageSchema = z.object({
  name: word,
  version: word,
  /** Debian's architecture, conda's build string, a wheel's tags, or "any" for npm. */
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

export const SOURCES = ["debian", "conda", "npm", "pip"] as const;
export type PackageSource = (typeof SOURCES)[number];

/** Packages that are installed together, and what was asked for to get them. */
export interface PackageSet {
  request: string[];
  packages: Package[];
}

/** Where downloads lie until they are whole, and whether they have their own names there. */
export interface Partials {
  folder: string;
  areNamed: boolean;
}

/** One of the ordinary package clients, with the mirror, proxy and certificates that its user gave it. */
export interface Client {
  /** The whole closure of `request`. Versions in `prefer` are kept where they can be. */
  resolve(request: string[], prefer: Package[]): Promise<Package[]>;
  /** Downloads into `folder`, at any depth. The caller checks the hashes. */
  download(packages: Package[], folder: string): Promise<void>;
  /** Only for a client that first writes somewhere other than `download`'s folder. */
  partials?(): Promise<Partials>;
  /** Whether a file name in that folder is this package's. */
  isFileOf(pkg: Package, name: string): boolean;
  /** Those of `packages` that the mirror no longer has. Only Debian drops versions. */
  dropped?(packages: Package[]): Promise<Package[]>;
}

export type Clients = Record<PackageSource, Client>;

export type ClientFactory = (setting: { platform: Platform; scratch: string; run: Runner }) => Client;

/** The platform has none of these packages, or none in the version asked for. */
export class NoBuild extends AirlabError {
  constructor(
    readonly names: string[],
    remedy: string,
  ) {
    super(`There is no build of ${names.join(", ")}.`, remedy, Exit.badInput);
  }
}

/** Rethrows a client's failure: as `NoBuild` if its output names packages by `pattern`, whose first group is a name. */
export function rethrowNoBuild(error: unknown, pattern: RegExp): never {
  if (!(error instanceof ProgramFailure)) throw error;
  const names = new Set([...error.output.matchAll(pattern)].map(([, name = ""]) => name));
  throw names.size > 0 ? new NoBuild([...names], error.remedy) : error;
}
