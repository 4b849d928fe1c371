import { AirlabError, badInput, Exit } from "../../../shared/error.ts";
import { exists } from "../../../shared/system/files.ts";
import type { Home } from "../../home.ts";
import type { Job } from "../../job.ts";
import { installPaths } from "../../provision/lab-file/installed.ts";
import { auditWarning, type Manifest } from "../bundle/manifest.ts";
import { type Inspection, inspectBundle } from "../bundle/open.ts";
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

/** The keys in `file`, or else those that an install on this machine was last given. */
export async function trustedKeys(home: Home, bundle: string, file?: string): Promise<TrustedKey[] | undefined> {
  if (file !== undefined) return readKeys(file, bundle);
  const { trusted } = installPaths(home);
  return (await exists(trusted)) ? readKeys(trusted, bundle) : undefined;
}

/** --allow-unsigned waives an absent signature or an absent key, but never a signature that fails. */
export async function admitBundle(job: Job, folder: string, { trust, allowUnsigned }: TrustOptions): Promise<Admitted> {
  const keys = allowUnsigned && trust === undefined ? undefined : await trustedKeys(job.home, folder, trust);
  const found = await inspectBundle(folder, keys);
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
