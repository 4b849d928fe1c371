import { declared, type Licence, unstated } from "./licence.ts";

/**
 * OpenCode's binary comes in a package that states no licence. opencode-ai, which installs it, does, but is not in the
 * lab, and `bundle` has no network. These are its `license` fields, and test/long/scanning.test.ts holds them to npm.
 */
export const OPENCODE_LICENCES: Record<string, string> = { "1.19.5": "MIT" };

export function opencodeLicence(version: string): Licence {
  const wrapper = `opencode-ai@${version}`;
  const recorded = OPENCODE_LICENCES[version];
  if (recorded) return declared(recorded, `the npm metadata of ${wrapper}, which installs this package`);
  return unstated(
    `The package states none, and airlab has no record of this release. Ask \`npm view ${wrapper} license\`.`,
  );
}
