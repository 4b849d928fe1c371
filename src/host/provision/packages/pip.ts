import { mkdir, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { badInput } from "../../../shared/error.ts";
import { ProgramFailure } from "../../system/program.ts";
import { type ClientFactory, NoBuild, type Package, rethrowNoBuild } from "./client.ts";
import { condaPlace } from "./conda.ts";
import { PLATFORMS, type Platform } from "./platform.ts";
import { PYTHON } from "./python.ts";

interface Reported {
  download_info: { url: string; archive_info?: { hashes?: { sha256?: string } } };
  is_direct?: boolean;
  metadata: { name: string; version: string; license_expression?: string; license?: string; classifier?: string[] };
}

/** Debian 13's. */
const GLIBC_MINOR = 41;
const UNKNOWN = /No matching distribution found for ([\w.-]+)/g;

/** As PyPI compares names. */
export const pipName = (spec: string): string =>
  (/^[\w.-]*/.exec(spec)?.[0] ?? "").toLowerCase().replace(/[-_.]+/g, "-");

/** Given a platform, pip does not take the older tags for granted. */
function wheelsFor(platform: Platform): string[] {
  const modern = Array.from({ length: GLIBC_MINOR - 4 }, (_, age) => `manylinux_2_${GLIBC_MINOR - age}`);
  const tags = [...modern, "manylinux2014"].map((tag) => `--platform=${tag}_${PLATFORMS[platform].uname}`);
  return ["--only-binary=:all:", `--python-version=${PYTHON}`, ...tags];
}

/**
 * pip, with its user's settings. It takes only wheels, so no package's code runs here. A dependency's conditions are
 * tested on the Python that runs pip, whatever its options say, so micromamba first gets one like the lab's.
 */
export const pipClient: ClientFactory = ({ platform, scratch, run }) => {
  const { root, prefix, channel, env } = condaPlace(scratch);
  const getPython = (): Promise<string> =>
    run(
      [
        "micromamba",
        "create",
        "--yes",
        "--quiet",
        "--no-pyc",
        ...root,
        ...prefix,
        ...channel,
        `python=${PYTHON}`,
        "pip",
      ],
      {
        remedy: "Check the network and micromamba's settings.",
        env,
      },
    );
  let ready: Promise<string> | undefined;
  // pip keeps every wheel in TMPDIR until it has them all.
  const partial = join(scratch, "partial");

  async function pip(args: string[], remedy: string): Promise<string> {
    ready ??= getPython();
    await ready;
    await mkdir(partial, { recursive: true });
    const python = ["micromamba", "run", ...root, ...prefix, "python", "-I", "-m", "pip"];
    const quiet = ["--quiet", "--no-input", "--no-cache-dir", "--disable-pip-version-check"];
    // A constraint or a demand for a virtual environment is about this machine's own Python.
    const own = { ...env, PIP_REQUIRE_VIRTUALENV: "false", PIP_USER: "false", TMPDIR: partial };
    return run([...python, ...args, ...quiet, ...wheelsFor(platform)], { remedy, env: own, cwd: scratch });
  }

  async function solve(request: string[], pins: Package[]): Promise<Package[]> {
    await writeFile(join(scratch, "pins.txt"), pins.map(({ name, version }) => `${name}==${version}\n`).join(""));
    const flags = ["--dry-run", "--ignore-installed", "--report=-", "--target=unused", "--constraint=pins.txt"];
    const remedy = `It needs a wheel for Python ${PYTHON}. Check the network, and packages.pip in lab.yaml (\`pip index versions NAME\`).`;
    const report = await pip(["install", ...flags, ...request], remedy).catch((error) =>
      rethrowNoBuild(error, UNKNOWN),
    );
    return parsePipReport(report);
  }

  return {
    resolve: (request, prefer) =>
      solve(request, prefer).catch((error) => {
        if (prefer.length === 0 || !(error instanceof ProgramFailure || error instanceof NoBuild)) throw error;
        return solve(request, []);
      }),
    async download(packages, folder) {
      const lines = packages.map(({ name, version, hash }) => `${name}==${version} --hash=${hash}\n`);
      await writeFile(join(scratch, "wanted.txt"), lines.join(""));
      const remedy =
        "Check the network and pip's settings (`pip config list`). If a package is gone, run `airlab lock --update NAME`.";
      await pip(["download", "--no-deps", "--requirement=wanted.txt", `--dest=${folder}`], remedy);
    },
    partials: async () => ({ folder: partial, areNamed: true }),
    isFileOf: (pkg, name) => name === pkg.file,
  };
};

/** The packages of `pip install --report`. */
export function parsePipReport(text: string): Package[] {
  const reported: Reported[] = JSON.parse(text).install;
  return reported.map(({ download_info: { url, archive_info }, is_direct, metadata }) => {
    const [name, sha256] = [pipName(metadata.name), archive_info?.hashes?.sha256];
    if (!sha256 || is_direct)
      throw badInput(`The pip package ${name} has no SHA-256 hash in the index.`, "Use a version that has one.");
    const file = decodeURIComponent(new URL(url).pathname.replace(/.*\//, ""));
    const build = file
      .replace(/\.whl$/, "")
      .split("-")
      .slice(-3)
      .join("-");
    return { name, version: metadata.version, build, hash: `sha256:${sha256}`, file, license: licenceOf(metadata) };
  });
}

/** The older field may hold a licence's whole text. */
function licenceOf({ license_expression, license = "", classifier = [] }: Reported["metadata"]): string | undefined {
  const classed = classifier.flatMap((each) => /^License :: (?:.* :: )?(.*)/.exec(each)?.[1] ?? []).join(" AND ");
  return license_expression ?? (/^(?!UNKNOWN).{1,60}$/.test(license) ? license : classed || undefined);
}
