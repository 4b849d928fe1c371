import { dirname, join } from "node:path";
import { AirlabError, Exit, type ExitCode } from "../../../shared/error.ts";
import { ifPresent, readText } from "../../../shared/system/files.ts";
import { hashFile } from "../../../shared/system/hash.ts";
import { isInside } from "../../../shared/system/inside.ts";
import { printable } from "../../../shared/text/printable.ts";
import { asset } from "../../assets.ts";
import type { Home } from "../../home.ts";
import { installedLabFile, installedVersionOf, installPaths } from "../../provision/lab-file/installed.ts";
import type { Lab } from "../../provision/lab-file/lab-file.ts";
import { readablePaths } from "../../provision/lab-file/references.ts";
import { baseUrl } from "../../provision/lab-file/server.ts";
import { realPathOf } from "../../system/real-path.ts";
import { Name } from "../../transfer/bundle/layout.ts";
import { parseManifest } from "../../transfer/bundle/manifest.ts";
import type { Mount } from "../mounts/mount.ts";
import { readSitePolicies } from "./read.ts";
import type { SitePolicy } from "./schema.ts";

export function forbidden(
  { file }: SitePolicy,
  what: string,
  remedy: string,
  exitCode: ExitCode = Exit.badInput,
): AirlabError {
  return new AirlabError(
    printable(`The site policy ${file} ${what}.`),
    `${remedy} No approval overrides the policy.`,
    exitCode,
  );
}

export async function requireAllowedServer(home: Home, url: string): Promise<void> {
  requireServerIn(await readSitePolicies(home), url);
}

export function requireServerIn(policies: SitePolicy[], url: string): void {
  for (const policy of policies) {
    const { servers } = policy;
    if (typeof servers === "string" && servers.toLowerCase() === "any") continue;
    const allowed = typeof servers === "string" ? [] : servers.map(baseUrl);
    if (allowed.includes(baseUrl(url))) continue;
    const remedy = allowed.length > 0 ? `Use ${allowed.join(" or ")}.` : "Use a model in the lab.";
    throw forbidden(policy, `does not allow the model server ${url}`, remedy);
  }
}

export const boundsMounts = ({ mounts }: SitePolicy): boolean =>
  typeof mounts !== "string" || mounts.toLowerCase() !== "any";

/** For the mounts that lab.yaml or compose.yaml adds to the usual ones. */
export async function requireAllowedMounts(home: Home, mounts: Pick<Mount, "source" | "writable">[]): Promise<void> {
  if (mounts.length > 0) requireMountsIn(await readSitePolicies(home), mounts);
}

export function requireMountsIn(policies: SitePolicy[], mounts: Pick<Mount, "source" | "writable">[]): void {
  for (const policy of policies.filter(boundsMounts)) {
    const allowed = typeof policy.mounts === "string" ? [] : policy.mounts;
    const isAllowed = (path: string) => allowed.some((folder) => isInside(realPathOf(folder), realPathOf(path)));
    const refused = mounts.find(({ source, writable }) => writable || !isAllowed(source));
    if (!refused) continue;
    const remedy =
      allowed.length > 0 ? `Mount, read-only, what lies in ${allowed.join(" or ")}.` : "Take the mount out.";
    throw forbidden(
      policy,
      `does not let a lab ${refused.writable ? "write" : "mount"} ${realPathOf(refused.source)}`,
      remedy,
    );
  }
}

export async function requireWebAllowed(home: Home): Promise<void> {
  const policy = (await readSitePolicies(home)).find(({ web }) => web === "forbidden");
  if (policy) throw forbidden(policy, "does not allow OpenCode in a browser", "Use `airlab code`.");
}

export async function requireOwnLabsAllowed(home: Home): Promise<void> {
  const policy = (await readSitePolicies(home)).find(({ labs }) => labs === "installed");
  if (policy) throw forbidden(policy, "allows only the installed lab", "Work with no lab.yaml of your own.");
}

export async function requireAllowedLab(home: Home, lab: Lab): Promise<void> {
  const policies = await readSitePolicies(home);
  if (lab.config.server) requireServerIn(policies, lab.config.server.url);
  requireMountsIn(
    policies,
    readablePaths(lab.config).map((source) => ({ source, writable: false })),
  );
  const policy = policies.find(({ labs }) => labs === "installed");
  if (!policy) return;
  const installed = await installedLabFile(home);
  if (!installed && lab.file === asset("lab.yaml")) return;
  const version = installedVersionOf(home, lab.file);
  if (!version) {
    const remedy = `Remove the file, or add --lab ${installed ?? asset("lab.yaml")}.`;
    throw forbidden(policy, `allows only the installed lab, and not ${lab.file}`, remedy);
  }
  const manifest = join(installPaths(home).versions, version, Name.manifest);
  const { lab: signed } = parseManifest(await readText(manifest), manifest);
  // The lock is left out, since `model add` writes it.
  for (const name of ["lab.yaml", "compose.yaml"] as const) {
    const file = join(dirname(lab.file), name);
    if ((await ifPresent(hashFile(file))) === signed[name]) continue;
    throw forbidden(
      policy,
      `allows only the lab as it was installed, and ${file} has changed`,
      "Install its bundle again.",
    );
  }
}
