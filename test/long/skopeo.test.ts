import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { $ } from "zx";
import { exported } from "../support/exported.ts";
import { BUILT_HOME } from "../support/home.ts";

test("skopeo copies each image out of it as an OCI archive", async () => {
  const prefix = `${BUILT_HOME}-skopeo`;
  const skopeo = join(prefix, "env/bin/skopeo");
  const env = { ...process.env, CONDA_PKGS_DIRS: join(prefix, "cache"), MAMBA_REGISTER_ENVS: "false" };
  const place = ["--root-prefix", prefix, "--prefix", join(prefix, "env"), "--override-channels", "-c", "conda-forge"];
  if (!existsSync(skopeo)) await $({ env, quiet: true })`micromamba create --yes ${place} skopeo`;
  const { folder, build, file } = await exported();
  for (const [name, { tag, digest, layers }] of Object.entries(build.images)) {
    const copy = ["--insecure-policy", "copy", `oci-archive:${file}:${tag}`, `dir:${join(folder, name)}`];
    await $({ env: { PATH: process.env.PATH, HOME: folder }, quiet: true })`${skopeo} ${copy}`;
    const hexes = [digest, ...layers.map(({ hash }) => hash)].map((hash) => hash.split(":")[1]);
    expect(readdirSync(join(folder, name))).toEqual(expect.arrayContaining(hexes));
  }
});
