import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { basename, join, relative, resolve } from "node:path";
import { hashOf, shortHash } from "../shared/system/hash.ts";
import { isInside } from "../shared/system/inside.ts";
import { asset } from "./assets.ts";
import { unfitDisk } from "./system/disk.ts";
import { realPathOf } from "./system/real-path.ts";

/** Where airlab keeps each kind of state. */
export interface Home {
  root: string;
  /** The system install that this airlab is part of. The store, builds, images and models are then that install's. */
  system?: string;
  /** Packages, by hash. */
  store: string;
  /** Which images each lab was built into. */
  builds: string;
  /** The images' layers and configs, by hash. */
  images: string;
  /** An Ollama model store. */
  models: string;
  /** For each workspace, the workbench's HOME: OpenCode's history, and caches. */
  workspaces: string;
  /** The one HOME of a lab from before each workspace had its own. */
  history: string;
  /** The build cache of `check`, which no agent's container mounts. */
  judge: string;
  /** Which folders a lab has had, and what was approved in them. */
  approved: string;
  journal: string;
  /** Small generated files that containers mount. */
  etc: string;
  /** The private Podman and its images. */
  engine: string;
  reports: string;
  /** The record of each `solve`, and the results of `eval` and `regress`. */
  runs: string;
  /** What `model check` found. */
  checked: string;
  /** V8's code for the quick commands. */
  compiled: string;
  locks: string;
  tmp: string;
}

/** Marks the folder of a system install. */
export const SYSTEM_RECORD = "system.json";

/** By where this airlab lies, so that no variable can hide the install's site policy. */
function ownSystem(): string | undefined {
  const [, folder] = /^(.*)\/installed\/versions\/[0-9a-f]{12}\/airlab\/?$/s.exec(asset()) ?? [];
  return folder && existsSync(join(folder, SYSTEM_RECORD)) ? folder : undefined;
}

export function findHome(env: NodeJS.ProcessEnv = process.env): Home {
  const root = resolve(env.AIRLAB_HOME || join(env.XDG_DATA_HOME || join(homedir(), ".local", "share"), "airlab"));
  return homeAt(root, ownSystem());
}

export function homeAt(root: string, system?: string): Home {
  const shared = system ?? root;
  return {
    root,
    ...(system && { system }),
    store: join(shared, "store"),
    builds: join(shared, "builds"),
    images: join(shared, "images"),
    models: join(shared, "models"),
    workspaces: join(root, "workspaces"),
    history: join(root, "history"),
    judge: join(root, "judge"),
    approved: join(root, "approved"),
    journal: join(root, "journal"),
    etc: join(root, "etc"),
    engine: join(root, "engine"),
    reports: join(root, "reports"),
    runs: join(root, "runs"),
    checked: join(root, "checked"),
    compiled: join(root, "compiled"),
    locks: join(root, "locks"),
    tmp: join(root, "tmp"),
  };
}

/** Where programs are installed. */
export const sharedRoot = ({ root, system }: Home): string => system ?? root;

/** A name for this home's engine, among those of all users and installs of the machine. */
export const nameOfHome = ({ root, system = "" }: Home): string =>
  `airlab-${process.getuid?.()}-${shortHash(hashOf(root + system))}`;

export const localDisk = (): string => resolve(process.env.AIRLAB_LOCAL_DISK || "/var/tmp");

/** Where the private engine keeps its state, if the home is on a disk that cannot hold it. */
export function localFolder(home: Home): string | undefined {
  return unfitDisk(home.engine) && join(localDisk(), nameOfHome(home));
}

/** The state that lies outside the home, by paths that have no links. */
export function stateElsewhere(home: Home): string[] {
  return [home.system, localFolder(home)].flatMap((folder) => (folder ? realPathOf(folder) : []));
}

const OTHER_STATE = ["installed", "relay", "sources", "downloads", "cdi", "models.lock.json"];

/** Whether a path, which has no links, is the home or part of what airlab keeps for it. */
export function isState(home: Home, real: string): boolean {
  const { root, system, ...places } = home;
  const [first = ""] = relative(realPathOf(root), real).split("/");
  const names = ["", ...Object.values(places).map((place) => basename(place)), ...OTHER_STATE];
  return names.includes(first) || (!!system && isInside(realPathOf(system), real));
}
