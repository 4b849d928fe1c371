import { mkdir, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { AirlabError } from "../../../shared/error.ts";
import type { Runner } from "../../system/program.ts";
import { findDebianArchives, parseAptPlan, parseAptRecords } from "./apt-records.ts";
import { type ClientFactory, type Package, rethrowNoBuild } from "./client.ts";
import { PLATFORMS } from "./platform.ts";

const SUITE = "trixie";
export const DEBIAN_KEYRING = "/usr/share/keyrings/debian-archive-keyring.gpg";
const UNREACHABLE = "Check the network and apt's proxy, or set AIRLAB_DEBIAN_MIRROR to a mirror that has Debian 13.";

const UNKNOWN = /^E: (?:Unable to locate package |Package '|Version '[^']*' for ')([^'\s]+)/gm;

const spec = (pkg: Package) => `${pkg.name}=${pkg.version}`;

/** apt, with its own state in `scratch`, so that it sees an empty Debian 13 and changes nothing. */
export const aptClient: ClientFactory = ({ platform, scratch, run }) => {
  const settings = {
    "Dir::State": scratch,
    "Dir::State::Lists": join(scratch, "lists"),
    "Dir::State::Status": "/dev/null",
    "Dir::Cache": scratch,
    "Dir::Cache::pkgcache": "pkgcache.bin",
    "Dir::Cache::srcpkgcache": "srcpkgcache.bin",
    "Dir::Etc::SourceList": join(scratch, "sources.list"),
    "Dir::Etc::SourceParts": join(scratch, "none"),
    "Dir::Etc::Preferences": join(scratch, "preferences"),
    "Dir::Etc::PreferencesParts": join(scratch, "none"),
    "APT::Architecture": PLATFORMS[platform].debian,
    "APT::Architectures": PLATFORMS[platform].debian,
    "APT::Default-Release": "",
    "APT::Install-Recommends": "false",
    "APT::Sandbox::User": "root",
    "Acquire::Languages": "none",
    "Acquire::Retries": "3",
    "Debug::NoLocking": "true",
  };
  const options = Object.entries(settings).flatMap(([key, value]) => ["-o", `${key}=${value}`]);
  const apt = (program: string, args: string[], remedy: string, cwd?: string) =>
    run([program, "-c", join(scratch, "apt.conf"), ...options, ...args], {
      remedy,
      cwd,
      env: { LC_ALL: "C" },
    });

  async function readIndex(): Promise<void> {
    for (const folder of ["lists/partial", "archives/partial", "none"])
      await mkdir(join(scratch, folder), { recursive: true });
    // The host's hooks would act on the host's own package state.
    const hooks = ["Pre-Invoke", "Post-Invoke", "Post-Invoke-Success"].map((hook) => `#clear APT::Update::${hook};\n`);
    await writeFile(join(scratch, "apt.conf"), hooks.join(""));
    await writeFile(join(scratch, "sources.list"), await sourcesList(run));
    await apt("apt-get", ["update", "--error-on=any", "-q"], UNREACHABLE);
  }
  let index: Promise<void> | undefined;
  const ready = () => (index ??= readIndex());

  return {
    async resolve(request, prefer) {
      await ready();
      const pins = prefer.map((pkg) => `Package: ${pkg.name}\nPin: version ${pkg.version}\nPin-Priority: 1001\n`);
      await writeFile(join(scratch, "preferences"), pins.join("\n"));
      const remedy = "Check the names under packages.debian in lab.yaml. They must be in Debian 13 (main).";
      // Without Pattern-Only, apt reads an unknown name with a dot or plus as a regular expression.
      const plan = await apt(
        "apt-get",
        ["-o", "APT::Cmd::Pattern-Only=true", "--simulate", "install", ...request],
        remedy,
      ).catch((error) => rethrowNoBuild(error, UNKNOWN));
      const records = parseAptRecords(await apt("apt-cache", ["show", ...parseAptPlan(plan)], remedy));
      return [...new Map(records.map((pkg) => [pkg.name, pkg])).values()];
    },
    async download(packages, folder) {
      await ready();
      await apt("apt-get", ["download", "-q", ...packages.map(spec)], UNREACHABLE, folder);
    },
    isFileOf: (pkg, name) => name.replace(/_\d+%3a/, "_") === pkg.file,
    async dropped(packages) {
      await ready();
      // dpkg is always there, and keeps apt-cache from failing when nothing else is.
      const listing = await apt("apt-cache", ["show", "dpkg", ...packages.map((pkg) => pkg.name)], UNREACHABLE);
      const offered = new Set(parseAptRecords(listing).map(spec));
      return packages.filter((pkg) => !offered.has(spec(pkg)));
    },
  };
};

async function sourcesList(run: Runner): Promise<string> {
  const { AIRLAB_DEBIAN_MIRROR: mirror, AIRLAB_DEBIAN_SECURITY_MIRROR: securityMirror } = process.env;
  const ask = ["apt-get", "indextargets", "--no-release-info", "--format", "$(REPO_URI) $(RELEASE) $(COMPONENT)"];
  const { main, security } = mirror
    ? { main: mirror, security: securityMirror }
    : findDebianArchives(await run(ask, { remedy: "Repair apt's sources." }));
  if (!main) {
    throw new AirlabError(
      "apt on this machine has no Debian archive among its sources.",
      "Set AIRLAB_DEBIAN_MIRROR and AIRLAB_DEBIAN_SECURITY_MIRROR, and install debian-archive-keyring.",
    );
  }
  const line = (uri: string, suite: string) =>
    `deb [signed-by=${DEBIAN_KEYRING} target=Packages] ${uri} ${suite} main\n`;
  return line(main, SUITE) + (security ? line(security, `${SUITE}-security`) : "");
}
