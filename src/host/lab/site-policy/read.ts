import { readdir, realpath, stat } from "node:fs/promises";
import { dirname, join } from "node:path";
import { AirlabError, badInput } from "../../../shared/error.ts";
import { exists, ifPresent, readText } from "../../../shared/system/files.ts";
import { hashFile } from "../../../shared/system/hash.ts";
import { readYamlFile } from "../../../shared/text/yaml-file.ts";
import { asset } from "../../assets.ts";
import type { Home } from "../../home.ts";
import { installPaths, versionPaths } from "../../provision/lab-file/installed.ts";
import { policySchema, type SitePolicy } from "./schema.ts";

export const ROOT_POLICY = "/etc/airlab/policy.yaml";
/** Where a bundle's policy lies among its files. */
export const BUNDLED_POLICY = "airlab/site-policy.yaml";

/** Root's policy, and that of the installed bundle. Both hold. A policy that cannot be read is an error, never absent. */
export async function readSitePolicies(home: Home, rootPolicy = ROOT_POLICY): Promise<SitePolicy[]> {
  const files = [await ofRoot(rootPolicy), await bundledPolicy(home)].filter((file) => file !== undefined);
  return Promise.all(files.map(readPolicyFile));
}

export async function readPolicyFile(file: string): Promise<SitePolicy> {
  const policy = await readYamlFile(file, policySchema);
  // A copy that failed must not pass for leave to do anything.
  if (!/^\s*[^#\s]/m.test(await readText(file)))
    throw badInput(
      `The site policy ${file} is empty.`,
      "Write it again. One that forbids nothing has the line `format: 1`.",
    );
  return { ...policy, file };
}

async function ofRoot(file: string): Promise<string | undefined> {
  const real = await ifPresent(realpath(file));
  if (!real) {
    const misnamed = (await ifPresent(readdir(dirname(file))))?.find((name) => /^policy\.ya?ml(\.txt)?$/i.test(name));
    if (!misnamed) return undefined;
    throw new AirlabError(
      `${join(dirname(file), misnamed)} is not read as the site policy.`,
      `Have root put it at ${file}.`,
    );
  }
  for (const path of [real, dirname(real), dirname(file)]) {
    const { uid, mode } = await stat(path);
    // Inside a user namespace, root's files belong to nobody.
    if ((uid === 0 || uid === 65534) && (mode & 0o022) === 0) continue;
    throw new AirlabError(
      `Others than root can change the site policy, through ${path}.`,
      `Have root run: chown root ${path} && chmod go-w ${path}`,
    );
  }
  return file;
}

/** That of the newest bundle that was installed, so that a rollback does not bring back a looser one. */
export async function bundledPolicy(home: Home): Promise<string | undefined> {
  const { versions } = installPaths(home);
  const folders = ((await ifPresent(readdir(versions))) ?? []).map((id) => join(versions, id));
  // This airlab may be an installed one that is run on another home.
  if (/\/installed\/versions\/[0-9a-f]{12}\/?$/.test(asset(".."))) folders.push(asset(".."));
  const found: { file: string; packed: string; hash?: string }[] = [];
  for (const folder of folders) {
    const { packed, policy: hash } = await readText(versionPaths(folder).record)
      .then(JSON.parse)
      .catch(() => ({}));
    const file = join(folder, BUNDLED_POLICY);
    if (packed && (hash || (await exists(file)))) found.push({ file, packed, hash });
  }
  const [newest] = found.sort((a, b) => b.packed.localeCompare(a.packed));
  if (!newest?.hash || newest.hash === (await ifPresent(hashFile(newest.file)))) return newest?.file;
  throw new ChangedPolicy(newest.file, newest.hash);
}

export class ChangedPolicy extends AirlabError {
  constructor(
    readonly file: string,
    readonly hash: string,
  ) {
    super(
      `The site policy ${file} is not the one that was installed.`,
      "Put the file back, or run `airlab install` on the bundle that first brought it.",
    );
  }
}
