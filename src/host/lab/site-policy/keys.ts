import { Exit } from "../../../shared/error.ts";
import { fingerprintOf } from "../../transfer/bundle/ssh-signature.ts";
import { KEY_LINE, parseKeys, type TrustedKey } from "../../transfer/bundle/trust.ts";
import { forbidden } from "./enforce.ts";
import type { SitePolicy } from "./schema.ts";

const printOf = ({ base64 }: TrustedKey): string => fingerprintOf(Buffer.from(base64, "base64"));
const keysIn = (lines: string[], file: string): TrustedKey[] => lines.flatMap((line) => parseKeys(line, file));

/** Why a policy does not accept the key with this fingerprint, if one does not. */
export function objectionTo(fingerprint: string, policies: SitePolicy[]): Error | undefined {
  const remedy = "Have it signed with a key that the site trusts.";
  for (const policy of policies) {
    const { file, keys, retired } = policy;
    const prints = retired.flatMap((line) => (KEY_LINE.test(line) ? keysIn([line], file).map(printOf) : line));
    if (prints.includes(fingerprint)) return forbidden(policy, `has retired the key ${fingerprint}`, remedy, Exit.no);
    if (keys && !keysIn(keys, file).map(printOf).includes(fingerprint))
      return forbidden(policy, `does not list the key ${fingerprint}`, remedy, Exit.no);
  }
  return undefined;
}

/** The keys that the policies name, if one names any. */
export function keysOfSite(policies: SitePolicy[]): TrustedKey[] | undefined {
  if (!policies.some(({ keys }) => keys)) return undefined;
  return policies.flatMap(({ keys = [], file }) => keysIn(keys, file));
}

export function acceptedKeys(keys: TrustedKey[], policies: SitePolicy[]): TrustedKey[] {
  return keys.filter((key) => !objectionTo(printOf(key), policies));
}
