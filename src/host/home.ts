import { homedir } from "node:os";
import { join, resolve } from "node:path";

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
  /** The workbench's HOME: OpenCode's history, and caches. */
  history: string;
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
    history: join(root, "history"),
    etc: join(root, "etc"),
    engine: join(root, "engine"),
    reports: join(root, "reports"),
    runs: join(root, "runs"),
    locks: join(root, "locks"),
    tmp: join(root, "tmp"),
  };
}
