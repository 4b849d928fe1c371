import * as z from "zod";

const NO_ASK = 'Write "allow" or "deny". The lab has no "ask", because it would hang an unattended run.';
const action = z.enum(["allow", "deny"], NO_ASK);
const byPattern = z.union([action, z.record(z.string(), action)], NO_ASK).optional();
const web = z.literal("deny", "The web tools need a network, so they can only be denied. Remove the line.").optional();

/** lab.yaml's overrides of OpenCode's permissions. */
export const permissionsSchema = z.strictObject({
  read: byPattern,
  edit: byPattern,
  glob: byPattern,
  grep: byPattern,
  list: byPattern,
  bash: byPattern,
  task: byPattern,
  skill: byPattern,
  lsp: byPattern,
  external_directory: byPattern,
  todowrite: action.optional(),
  question: action.optional(),
  doom_loop: action.optional(),
  webfetch: web,
  websearch: web,
});

/** OpenCode's permissions: an action for each tool, or for each pattern of it. The last match wins. */
export type Permissions = Record<string, string | Record<string, string>>;
