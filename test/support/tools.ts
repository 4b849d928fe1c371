import { existsSync, mkdtempSync, renameSync } from "node:fs";
import { join } from "node:path";
import { $, glob } from "zx";
import { BUILT_HOME } from "./home.ts";

/** The bin folder of these conda-forge packages. It is kept for later runs, and only one test file may ask for it. */
export async function condaTools(...names) {
  const root = `${BUILT_HOME}-with-${names.map((name) => name.split("=")[0]).join("-")}`;
  const bin = join(root, "env/bin");
  const env = { ...process.env, CONDA_PKGS_DIRS: join(root, "cache"), MAMBA_REGISTER_ENVS: "false" };
  const flags = ["--yes", "--override-channels", "--channel=conda-forge", `--root-prefix=${root}`];
  if (!existsSync(bin))
    await $({ env, quiet: true })`micromamba create ${flags} --prefix=${join(root, "env")} ${names}`;
  return bin;
}

/** The files of one Debian package, unpacked and not installed, so that no system service starts. */
export async function debianTool(name) {
  const folder = `${BUILT_HOME}-with-${name}`;
  if (!existsSync(folder)) {
    const cwd = mkdtempSync(`${folder}.`);
    const run = $({ cwd, quiet: true });
    // A vendor's archive that cannot be reached must not fail this.
    await run`apt-get update`.nothrow();
    await run`apt-get download ${name}`;
    await run`dpkg-deb --extract ${await glob("*.deb", { cwd })} .`;
    renameSync(cwd, folder);
  }
  return folder;
}
