import { isRemoteUrl } from "../../../shared/policy/remote.ts";

/**
 * A fetch to which every remote skill index is empty. OpenCode's second loader reads a project's skill URLs
 * straight from the file, past every setting and hook. Other requests go through, so the audit still sees them.
 */
export function withoutRemoteSkills(real: typeof fetch): typeof fetch {
  const filtered: typeof fetch = (input, init) => {
    const url = input instanceof Request ? input.url : String(input);
    return isRemoteUrl(url) && url.endsWith("/index.json")
      ? Promise.resolve(Response.json({ skills: [] }))
      : real(input, init);
  };
  return Object.assign(filtered, real);
}
