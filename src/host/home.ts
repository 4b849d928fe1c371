import { homedir } from "node:os";
import { basename, join, relative, resolve } from "node:path";
import { realPathOf } from "./system/real-path.ts";

/** Where airlab keeps each kind of state. */
export interface Home {
  root: string;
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
  /** The record of each `solve`. */
  runs: string;
  locks: string;
  tmp: string;
}

export function findHome(env: NodeJS.ProcessEnv = process.env): Home {
  const root = resolve(env.AIRLAB_HOME || join(env.XDG_DATA_HOME || join(homedir(), ".local", "share"), "airlab"));
  return {
    root,
    store: join(root, "store"),
    builds: join(root, "builds"),
    images: join(root, "images"),
    models: join(root, "models"),
    workspaces: join(root, "workspaces"),
    history: join(root, "history"),
    judge: join(root, "judge"),
    approved: join(root, "approved"),
    journal: join(root, "journal"),
    etc: join(root, "etc"),
    engine: join(root, "engine"),
    reports: join(root, "reports"),
    runs: join(root, "runs"),
    locks: join(root, "locks"),
    tmp: join(root, "tmp"),
  };
}

const OTHER_STATE = ["installed", "relay", "sources", "downloads", "cdi", "models.lock.json"];

/** Whether a path, which has no links, is the home or part of what airlab keeps there. */
export function isState({ root, ...places }: Home, real: string): boolean {
  const [first = ""] = relative(realPathOf(root), real).split("/");
  return ["", ...Object.values(places).map((place) => basename(place)), ...OTHER_STATE].includes(first);
}
