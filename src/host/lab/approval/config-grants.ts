import type { Permissions } from "../../../shared/policy/permissions.ts";
import { ADDED_KEYS, type Lab } from "../../provision/lab-file/lab-file.ts";
import type { LabConfig } from "../../provision/lab-file/lab-schema.ts";
import { readablePaths, referencesOf } from "../../provision/lab-file/references.ts";
import { suppliesOf, titleOf } from "../../provision/supplies/supplies.ts";
import { realPathOf } from "../../system/real-path.ts";
import { describeLimits } from "../limits.ts";
import type { Mount } from "../mounts/mount.ts";
import { type Grant, keyOf, quoted } from "./grant.ts";

type Asked = Omit<Grant, "file">;
const ask = (text: string, ...more: unknown[]): Asked => ({ key: keyOf(text, ...more), text });

/** What each key of lab.yaml can widen. The compiler asks for a line here for each new key. */
const ASKED: Record<keyof LabConfig, (config: LabConfig) => Asked[]> = {
  format: () => [],
  context: () => [],
  server: ({ server }) =>
    (server?.models ?? []).map((model) =>
      ask(`Prompts, and the sources in them, go to the model server at ${server?.url} (${model}).`, server?.api),
    ),
  device: ({ device }) => (device ? [ask("The model container gets this machine's GPUs.")] : []),
  platform: ({ platform }) => (platform ? [ask(`Packages are fetched for ${platform}.`)] : []),
  avx2: ({ avx2 }) => (avx2 === false ? [ask("OpenCode's baseline package is fetched.")] : []),
  clients: ({ clients }) => (clients ? [ask(`The image ${clients} runs with this machine's network.`)] : []),
  versions: ({ versions }) => Object.entries(versions).map(([name, is]) => ask(`${name} is fetched as version ${is}.`)),
  packages: ({ packages }) =>
    Object.entries(packages).flatMap(([from, names]) =>
      names.map((name) => ask(`The ${from} package ${name} is added.`)),
    ),
  permissions: ({ permissions }) => permissionsAsked(permissions as Permissions),
  git: ({ git }) => (git ? [ask("The lab can write Git's hooks and settings, which Git runs on this machine.")] : []),
  lsp: ({ lsp = {} }) =>
    Object.entries(lsp).map(([name, server]) => ask(`The language server ${name} runs ${quoted(server.command)}.`)),
  tools: (config) =>
    suppliesOf(config).map((supply) => {
      const { kind, name, id, prefix, from, ...rest } = supply;
      const settings = Object.entries(rest).filter(([, value]) => Object.keys(value ?? {}).length > 0);
      const more = settings.map(([key, value]) => `, with ${key} ${quoted(value)}`).join("");
      return ask(`The lab gets ${titleOf(supply)} from ${from}${more}.`);
    }),
  limits: ({ limits = {} }) =>
    describeLimits(limits).map((limit) => ({ ...ask(`The lab is no longer held to ${limit}.`), isLimit: true })),
  // See `mountedGrants`.
  mounts: () => [],
  references: () => [],
  // These are among the tools.
  sukimasim: () => [],
  libraries: () => [],
};

export function configGrants({ file, base, config }: Lab): Grant[] {
  return Object.entries(ASKED).flatMap(([key, asked]) =>
    asked(config).map((grant) => ({ ...grant, file: base && !ADDED_KEYS.includes(key) ? base : file })),
  );
}

/** What lab.yaml's `mounts` and `references` ask for. With `mounts`, it is those that are about to be made. */
export function mountedGrants({ file, config }: Lab, mounts: Mount[] = []): Grant[] {
  return readablePaths(config).flatMap((path) => {
    const at = referencesOf({ config }).find(({ source }) => source === path)?.target ?? path;
    const real = mounts.find(({ target }) => target === at)?.source ?? realPathOf(path);
    const linked = { ...ask(`The lab can read ${real}, where a link leads from ${path}.`), file: path };
    return [{ ...ask(`The lab can read ${path}.`), file }, ...(real !== path ? [linked] : [])];
  });
}

/** The last rule that matches wins, so an `allow` is known by the denials that it comes after. */
function permissionsAsked(permissions: Permissions): Asked[] {
  return Object.entries(permissions).flatMap(([tool, rule]) => {
    const rules = typeof rule === "string" ? [["*", rule]] : Object.entries(rule ?? {});
    return rules.map(([pattern, action], index) => {
      const what = `${tool}${pattern === "*" ? "" : ` for ${quoted(pattern)}`}`;
      if (action === "deny") return { ...ask(`The agent is no longer denied ${what}.`), isLimit: true };
      const denied = rules.slice(0, index).flatMap(([earlier, its]) => (its === "deny" ? [earlier] : []));
      return ask(`The agent is allowed ${what}.`, denied.sort());
    });
  });
}
