import { resolve } from "node:path";
import { AirlabError, badInput, Exit } from "../../../shared/error.ts";
import { exists } from "../../../shared/system/files.ts";
import type { Home } from "../../home.ts";
import type { Job } from "../../job.ts";
import { Exposure } from "../../lab/approval/exposure.ts";
import { writeJournal } from "../../lab/journal/append.ts";
import { forbidden } from "../../lab/site-policy/enforce.ts";
import { acceptedKeys, keysOfSite, objectionTo } from "../../lab/site-policy/keys.ts";
import { readSitePolicies } from "../../lab/site-policy/read.ts";
import { installPaths } from "../../provision/lab-file/installed.ts";
import { auditWarning, type Manifest } from "../bundle/manifest.ts";
import { type Inspection, inspectBundle, type Signature } from "../bundle/open.ts";
import { describeProblem, Refusal } from "../bundle/problem.ts";
import { readKeys, type TrustedKey } from "../bundle/trust.ts";

export interface TrustOptions {
  /** The public key's file. */
  trust?: string;
  allowUnsigned?: boolean;
}

/** A bundle whose signature, lists and small files are sound, and whose parts are all there. */
export interface Admitted extends Inspection {
  manifest: Manifest;
  packed: string;
  keys?: TrustedKey[];
}

/** The keys in `file`, or else the site's, or else those that an install here was last given; less any that the site refuses. */
export async function trustedKeys(job: Job, bundle?: string, file?: string): Promise<TrustedKey[] | undefined> {
  const { home } = job;
  const policies = await readSitePolicies(home);
  const { trusted } = installPaths(home);
  if (file !== undefined && new Exposure(home).of(resolve(file)).length > 0)
    job.progress({
      type: "notice",
      text: `${file} lies where a lab can write. Compare its fingerprint with the maker's.`,
    });
  const keys =
    file === undefined
      ? (keysOfSite(policies) ?? ((await exists(trusted)) ? await readKeys(trusted, bundle) : undefined))
      : await readKeys(file, bundle);
  return keys && acceptedKeys(keys, policies);
}

/** --allow-unsigned waives an absent signature or an absent key, but never a signature that fails, nor a site policy. */
export async function admitBundle(job: Job, folder: string, { trust, allowUnsigned }: TrustOptions): Promise<Admitted> {
  const keys = await trustedKeys(job, folder, trust);
  const found = await inspectBundle(folder, keys);
  const { manifest, signature } = found;
  try {
    await requireSiteTrust(job.home, signature);
    return admit(job, found, keys, allowUnsigned);
  } catch (error) {
    const entry = { version: manifest?.version ?? "unknown", signature: signature.state, signer: signature.key };
    await writeJournal(job, { kind: "install", ...entry, result: "was refused" });
    throw error;
  }
}

async function requireSiteTrust(home: Home, { state, key }: Signature): Promise<void> {
  const policies = await readSitePolicies(home);
  const objection = key && objectionTo(key, policies);
  if (objection) throw objection;
  const strict = policies.find(({ signatures }) => signatures === "required");
  if (strict && (state === "none" || state === "unchecked"))
    throw forbidden(
      strict,
      "requires a signature by a trusted key",
      "Have the bundle signed, and add --trust KEY.pub.",
      Exit.no,
    );
}

function admit(job: Job, found: Inspection, keys: TrustedKey[] | undefined, allowUnsigned?: boolean): Admitted {
  const { manifest, packed, signature } = found;
  const problems = found.problems.filter(
    ({ kind }) => kind !== "unexpected" && !(kind === "untrusted" && signature.state === "none"),
  );
  if (problems.length > 0 || !manifest || !packed) throw new Refusal(problems);
  if (signature.state === "none" && !allowUnsigned) {
    throw new AirlabError("The bundle is not signed.", "Have it made with --sign, or add --allow-unsigned.", Exit.no);
  }
  if (signature.state === "unchecked" && !allowUnsigned) {
    throw badInput(
      `There is no trusted key to check the signature with. It was made by the key ${signature.key}.`,
      "Add --trust KEY.pub, with a key that did not come on this stick, or add --allow-unsigned.",
    );
  }
  const notices = [
    ...found.problems.filter(({ kind }) => kind === "unexpected").map((p) => `${describeProblem(p)}, and is not read.`),
    ...(signature.state === "trusted" ? [] : ["Who made this bundle has not been checked."]),
    ...auditWarning(manifest.audit),
  ];
  for (const text of notices) job.progress({ type: "notice", text });
  return { ...found, manifest, packed, keys: signature.state === "trusted" ? keys : undefined };
}
