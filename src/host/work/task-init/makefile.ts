/** A makefile's variables, as far as they can be known without running anything. */
export interface MakeVariables {
  /** Undefined if it is not set, or needs a function such as $(shell). */
  get(name: string): string | undefined;
  names: string[];
  exported: Set<string>;
}

const UNKNOWN = "\0";
const MAX_LENGTH = 2 ** 16;
const ASSIGNMENT = /^(export\s+|override\s+)?(\w+)\s*([:?+]{0,2})=\s*(.*)/;

/** Values are expanded where they are assigned, and again when they are read. */
export function readMakefile(text: string, folder: string): MakeVariables {
  const values = new Map([
    ["PWD", folder],
    ["CURDIR", folder],
    ["shell pwd", folder],
  ]);
  const exported = new Set<string>();
  const expand = (typed: string, isFinal: boolean): string => {
    const made = typed.replace(
      /\$(?:\(([\w ]+)\)|\{(\w+)\})/g,
      (whole, round, curly) => values.get(round ?? curly) ?? (isFinal && !whole.includes(" ") ? "" : whole),
    );
    return made.length > MAX_LENGTH ? UNKNOWN : made.replace(/\$\((?:wildcard|abspath|realpath) ([^$()]*)\)/g, "$1");
  };
  /** For each open conditional: whether this branch counts, and whether one has. */
  const branches: { isOn: boolean; wasOn: boolean }[] = [];
  const holds = (test: string): boolean => {
    const [, word = "", rest = ""] = /^(ifn?(?:eq|def))\s*(.*)/.exec(test) ?? [];
    const [left, right] = expand(rest.replace(/^\(|\)$/g, ""), true)
      .split(",")
      .map((side) => side.trim());
    return word === "" || (word.endsWith("def") ? values.has(rest) : left === right) !== word.startsWith("ifn");
  };

  for (const raw of text.replace(/\\\r?\n/g, " ").split(/\r?\n/)) {
    const line = raw.replace(/#.*/, "").trim();
    const [last, isOn] = [branches.at(-1), branches.every((branch) => branch.isOn)];
    const [, prefix = "", name, kind, value = ""] = ASSIGNMENT.exec(line) ?? [];
    if (/^ifn?(eq|def)\b/.test(line)) branches.push({ isOn: holds(line), wasOn: holds(line) });
    else if (last && /^else\b/.test(line)) {
      last.isOn = !last.wasOn && holds(line.slice(4).trim());
      last.wasOn ||= last.isOn;
    } else if (line === "endif") branches.pop();
    else if (name && isOn && !(kind === "?" && values.has(name))) {
      values.set(name, `${kind === "+" ? (values.get(name) ?? "") : ""} ${expand(value, false)}`.trim());
      if (prefix.startsWith("export")) exported.add(name);
    }
  }
  return {
    exported,
    names: [...values.keys()],
    get(name) {
      const value = expand(values.get(name) ?? UNKNOWN, true);
      return value.includes(UNKNOWN) || value.includes("$") ? undefined : value;
    },
  };
}
