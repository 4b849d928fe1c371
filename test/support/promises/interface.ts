import { airlab } from "../cli.ts";

/** What a command takes, as its help shows it: a line for each argument list, flag, choice and default. */
export async function commandsOf(bin, path = []) {
  const { stdout } = await airlab([...path, "--help"], { bin });
  // Commands may come in groups, each under a heading that starts with that word.
  const section = (title) =>
    [...stdout.matchAll(new RegExp(`^${title}.*:\\n((?:  .*\\n)*)`, "gm"))].map(([, lines]) => lines).join("");
  const name = ["airlab", ...path].join(" ");
  const usage = /^Usage: (.*)/.exec(stdout)[1].replace(name, "").replace("[options]", "").trim();
  const flags = section("Options")
    .split(/^(?= {2}-)/m)
    .filter(Boolean)
    .flatMap((entry) => {
      const flag = entry.trim().split(/ {2,}/)[0];
      const choices = /\(choices:\s([^)]*)/.exec(entry)?.[1].match(/\w+/g) ?? [];
      const fallback = /\(default:\s+("[^"]*")\)/.exec(entry)?.[1];
      return [
        flag,
        ...choices.map((choice) => `${flag} = ${choice}`),
        ...(fallback ? [`${flag} default ${fallback}`] : []),
      ];
    });
  const below = (section("Commands").match(/(?<=^ {2})[a-z-]+/gm) ?? []).filter((command) => command !== "help");
  const lines = [name, ...[usage, ...flags].filter(Boolean).map((part) => `${name} ${part}`)];
  for (const command of below) lines.push(...(await commandsOf(bin, [...path, command])));
  return lines;
}

/** The names that the library's entry file exports, with `type` before those that exist only for the compiler. */
export function exportsOf(source) {
  const lists = [...source.matchAll(/^export (type )?\{([^}]*)\}/gm)];
  return lists
    .flatMap(([, type = "", names]) =>
      names.match(/\w[\w ]*/g).map((name) => type + name.replace(/\w+ as /, "").trim()),
    )
    .sort();
}

/** Each field of a JSON value with its type, such as `attempts[].port: number`. */
export function fieldsOf(value, path = "") {
  if (Array.isArray(value))
    return [...new Set([`${path}: array`, ...value.flatMap((item) => fieldsOf(item, `${path}[]`))])];
  if (value === null || typeof value !== "object") return [`${path}: ${value === null ? "null" : typeof value}`];
  return Object.entries(value).flatMap(([key, inner]) => fieldsOf(inner, path ? `${path}.${key}` : key));
}

/** What was released and is not offered now. To offer more is no break. */
export const withdrawn = (released, offered) => released.filter((line) => !offered.includes(line));
