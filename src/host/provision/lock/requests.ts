import { isDeepStrictEqual } from "node:util";
import { ifPresent, readText } from "../../../shared/system/files.ts";
import { asset } from "../../assets.ts";
import type { LabConfig } from "../lab-file/lab-schema.ts";
import { platformOf } from "../lab-file/target.ts";
import type { PackageSource } from "../packages/client.ts";
import { pipName } from "../packages/pip.ts";
import { PLATFORMS } from "../packages/platform.ts";
import { PYTHON } from "../packages/python.ts";

/** A set's name is also its folder in the build context, under packages/. */
export type SetName = `${PackageSource}/${string}`;
export type Requests = Record<SetName, string[]>;

/** Every other Debian set holds only what it adds to this one. */
export const DEBIAN_BASE: SetName = "debian/base";

/** Ollama's CPU build, in a lab that runs its CUDA build. That one lacks the tuned CPU back ends. */
export const OLLAMA_CPU: SetName = "conda/ollama-cpu";

/** Packages that the build takes documents from. None is installed, so the set has none of what they need. */
export const MANUALS: SetName = "debian/manuals";

export const WHEELS = "pip/workbench" satisfies SetName;

/** Sets that the first locks do not have. Such a lock still builds, without them, until `airlab lock` adds them. */
export const OPTIONAL_SETS: SetName[] = ["conda/slang", OLLAMA_CPU, WHEELS, MANUALS];

/** The same for single packages. */
const OPTIONAL_SPECS = [`python=${PYTHON}`, "nano", "pyslang=11", "pypdfium2"];

/** Whether a lock that was made for `locked` will do for `request`. */
export function answers(set: SetName, request: string[], locked?: string[]): boolean {
  if (!locked) return request.length === 0 || OPTIONAL_SETS.includes(set);
  return isDeepStrictEqual(
    locked,
    request.filter((spec) => locked.includes(spec) || !OPTIONAL_SPECS.includes(spec)),
  );
}

export function sourceOf(set: SetName): PackageSource {
  return set.split("/")[0] as PackageSource;
}

/** What to ask each client for: the lists in images/, with lab.yaml's versions and additions. */
export async function requestsOf(config: LabConfig): Promise<Requests> {
  const { versions, packages, device } = config;
  const { node } = PLATFORMS[platformOf(config)];
  const opencode = `opencode-linux-${node}${node === "x64" && config.avx2 === false ? "-baseline" : ""}`;
  const lower = (names: string[]) => names.map((name) => name.replace(/^[^=<>]+/, (start) => start.toLowerCase()));
  const requests: Requests = {
    [DEBIAN_BASE]: await list("base/debian.txt"),
    "debian/builder": await list("builder/debian.txt"),
    "debian/sentinel": await list("sentinel/debian.txt"),
    "debian/workbench": [
      ...(await list("workbench/debian.txt")),
      "git",
      "ripgrep",
      "less",
      "nano",
      ...lower(packages.debian),
    ],
    [MANUALS]: ["mandoc", "verilator"],
    "conda/builder": ["micromamba"],
    "conda/node": ["nodejs=24"],
    "conda/sim": [
      `verilator=${versions.verilator}`,
      `iverilog=${versions.icarus}`,
      `python=${PYTHON}`,
      ...(await list("workbench/conda.txt")),
    ],
    "conda/slang": ["slang-verilog=11", "pyslang=11", "pypdfium2", `python=${PYTHON}`],
    "conda/ollama": [`ollama=${versions.ollama}=${device === "nvidia" ? "cuda" : "cpu"}_*`],
    ...(device === "nvidia" && { [OLLAMA_CPU]: [`ollama=${versions.ollama}=cpu_*`] }),
    "conda/extra": lower(packages.conda),
    // Podman needs libsqlite, and its package does not say so.
    "conda/engine": ["podman=5.8", "libsqlite", "docker-compose=5"],
    "npm/opencode": [`${opencode}@${versions.opencode}`],
    "npm/workbench": [...(await list("workbench/npm.txt")), ...packages.npm],
    [WHEELS]: [...(needsCocotb(config) ? ["cocotb"] : []), ...packages.pip],
  };
  return Object.fromEntries(Object.entries(requests).map(([set, specs]) => [set, [...new Set(specs)].sort()]));
}

/** A lab that names its own gets only that one. cocotb has no wheels for Arm. */
function needsCocotb(config: LabConfig): boolean {
  const { pip, conda } = config.packages;
  return platformOf(config) === "linux-64" && ![...pip, ...conda].some((spec) => pipName(spec) === "cocotb");
}

async function list(file: string): Promise<string[]> {
  const text = (await ifPresent(readText(asset("images", file)))) ?? "";
  return text.replace(/#.*/g, "").split(/\s+/).filter(Boolean);
}
