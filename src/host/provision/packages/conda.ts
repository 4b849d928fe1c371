import { join } from "node:path";
import { AirlabError } from "../../../shared/error.ts";
import { ProgramFailure } from "../../system/program.ts";
import { type ClientFactory, type Package, rethrowNoBuild } from "./client.ts";
import { PLATFORMS } from "./platform.ts";

interface Solved {
  name: string;
  version: string;
  build: string;
  sha256: string;
  fn: string;
  size: number;
  license?: string;
  subdir: string;
}

/** The solver must see the lab's machine, not this one. The private engine runs on hosts as old as RHEL 8. */
const TARGET = {
  CONDA_OVERRIDE_GLIBC: "2.28",
  CONDA_OVERRIDE_LINUX: "5.14",
  CONDA_OVERRIDE_CUDA: "",
};

/** A request at the top of the solver's tree of reasons. One further down is a dependency. */
const UNKNOWN = /^ {4}[├└]─ ([\w.-]+) .*does not exist/gm;

/** Under --json, micromamba's reasons lie in a log, as JSON strings. */
function withReasons(error: unknown): unknown {
  if (!(error instanceof ProgramFailure)) return error;
  const messages = [...error.output.matchAll(/^\s*"message": (".*"),$/gm)].map(([, text = ""]) => JSON.parse(text));
  return messages.length > 0 ? new ProgramFailure("micromamba", messages.join("\n"), error.remedy) : error;
}

const isCudaBuild = (spec: string) => spec.includes("=cuda_");

/** The options and variables that keep micromamba to conda-forge, and to a scratch folder. */
export function condaPlace(
  scratch: string,
): Record<"root" | "prefix" | "channel", string[]> & { env: NodeJS.ProcessEnv } {
  return {
    root: ["--root-prefix", join(scratch, "root")],
    prefix: ["--prefix", join(scratch, "env")],
    channel: ["--override-channels", "--channel", "conda-forge"],
    // micromamba lists each prefix in ~/.conda/environments.txt unless told not to.
    env: { CONDA_PKGS_DIRS: join(scratch, "cache"), MAMBA_REGISTER_ENVS: "false" },
  };
}

/** micromamba, on conda-forge alone, with its own package cache. */
export const condaClient: ClientFactory = ({ platform, scratch, run }) => {
  const create = (args: string[], env: NodeJS.ProcessEnv, remedy: string) => {
    const { root, prefix, channel, env: own } = condaPlace(scratch);
    const settings = { ...TARGET, CONDA_OVERRIDE_ARCHSPEC: PLATFORMS[platform].uname, ...own, ...env };
    const place = [...root, ...prefix, ...channel, "--platform", platform];
    if (args.some(isCudaBuild)) settings.CONDA_OVERRIDE_CUDA = "13.0";
    return run(["micromamba", "create", "--yes", ...place, ...args], { remedy, env: settings });
  };

  async function solve(request: string[], pins: Package[]): Promise<Package[]> {
    const remedy = request.some(isCudaBuild)
      ? "Not every Ollama has a CUDA build. Set versions.ollama in lab.yaml to one that has, such as 0.17.0 (`micromamba search 'ollama=*=cuda*'`)."
      : "Check the network, and the versions and packages.conda in lab.yaml (`micromamba search NAME`).";
    const env = pins.length
      ? { MAMBA_PINNED_PACKAGES: pins.map((p) => `${p.name}=${p.version}=${p.build}`).join(",") }
      : {};
    const plan = await create(["--dry-run", "--json", ...request], env, remedy).catch((error) =>
      rethrowNoBuild(withReasons(error), UNKNOWN),
    );
    const solved: Solved[] = JSON.parse(plan).actions.LINK;
    return solved.map(({ name, version, build, sha256, fn, size, license, subdir }) => {
      return { name, version, build, hash: `sha256:${sha256}`, file: fn, bytes: size, license, path: subdir };
    });
  }

  return {
    resolve: (request, prefer) =>
      solve(request, prefer).catch((error) => {
        if (prefer.length === 0 || !(error instanceof AirlabError)) throw error;
        return solve(request, []);
      }),
    async download(packages, folder) {
      const remedy =
        "Check the network and micromamba's settings. If a package is gone, run `airlab lock --update NAME`.";
      const specs = packages.map((pkg) => `${pkg.name}==${pkg.version}=${pkg.build}`);
      await create(["--download-only", "--no-deps", "--quiet", ...specs], { CONDA_PKGS_DIRS: folder }, remedy);
    },
    isFileOf: (pkg, name) => name === pkg.file,
  };
};
