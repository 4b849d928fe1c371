import { Exit } from "../../../shared/error.ts";
import { writeAtomically } from "../../../shared/system/files.ts";
import type { Home } from "../../home.ts";
import { boundsMounts, forbidden } from "../../lab/site-policy/enforce.ts";
import { BUNDLED_POLICY, bundledPolicy, ChangedPolicy, readSitePolicies } from "../../lab/site-policy/read.ts";
import { partPath } from "../bundle/layout.ts";
import type { Manifest } from "../bundle/manifest.ts";
import type { Signature } from "../bundle/open.ts";
import { listStick, readWhole } from "../bundle/stick.ts";
import { servesTeams } from "./system.ts";

/** Only an airlab that obeys a site policy ships this. */
const OBEYS = "airlab/schemas/policy.schema.json";

export const policyHashOf = ({ files }: Manifest): string | undefined =>
  files.find(({ path }) => path === BUNDLED_POLICY)?.hash;

/** Refuses a version that would end a site policy. `signature` is that of its bundle, unless it is installed already. */
export async function requirePolicyKept(home: Home, manifest: Manifest, signature?: Signature): Promise<void> {
  const policies = await readSitePolicies(home);
  const obeysAny = manifest.files.some(({ path }) => path === OBEYS);
  const unknown = policies.find((policy) => !obeysAny || (boundsMounts(policy) && !servesTeams(manifest)));
  if (unknown)
    throw forbidden(
      unknown,
      `would not be obeyed by the airlab of version ${manifest.version}`,
      "Install a newer bundle.",
      Exit.no,
    );
  const file = await bundledPolicy(home);
  const carried = policies.find((policy) => policy.file === file);
  if (!carried || !signature || (signature.state === "trusted" && policyHashOf(manifest))) return;
  const remedy = "Have it made with --sign and --policy. A policy of only `format: 1` lifts this one.";
  throw forbidden(carried, "gives way only to one in a bundle that a trusted key has signed", remedy, Exit.no);
}

/** Puts back an installed policy that was changed, if this bundle has it. Its hash vouches for it, whoever signed. */
export async function mendPolicy(home: Home, bundle: string): Promise<void> {
  try {
    await bundledPolicy(home);
  } catch (error) {
    if (!(error instanceof ChangedPolicy)) throw error;
    const text = await readWhole(await listStick(bundle), partPath(error), error.hash).catch(() =>
      Promise.reject(error),
    );
    await writeAtomically(error.file, text);
  }
}
