import { type Diagnostic, finding } from "../sim/result.ts";
import { type Origin, originAt, originOf, placeIn, placeOf, type Unit } from "../sim/source/unit.ts";
import { type Located, nodesOf, type Tree, type TreeNode } from "./tree.ts";

const REFERENCE = /^(VARREF|VARXREF|FUNCREF|TASKREF|METHODCALL|NEW)$/;
const HINT = "A design meets its testbench only at its ports. List shared packages under `design`.";

export const isRestricted = (origin?: Origin): boolean => origin?.editable === true && origin.role !== "testbench";

/** Finds, in the elaborated tree, where an editable design or assertion touches what is not its own. */
export function forbiddenReach(unit: Unit, tree: Tree): Diagnostic[] {
  const nodes = nodesOf(tree);
  const byAddress = new Map(nodes.map((located) => [located.node.addr, located]));
  const placeText = ({ loc }: TreeNode): string => {
    const [file = "", start] = loc.split(",");
    return `${tree.files[file]?.filename}:${start}`;
  };
  const origin = (node?: TreeNode): Origin | undefined => {
    const [name = "", line] = node ? placeText(node).split(":") : [];
    return originAt(unit, name, Number(line));
  };
  const isTestbench = (node?: TreeNode): boolean => {
    const found = origin(node);
    return found?.role === "testbench" || (found?.role === "library" && /\buvm_/.test(found.file));
  };
  const plain = (name: string): string => name.replace(/(__BRA__|\[).*/, "");

  const scopes = new Map<string, string>();
  const writers = new Map<string, Located[]>();
  for (const located of nodes) {
    const { node, module } = located;
    if (node.type === "VAR" && node.varType === "IFACEREF")
      scopes.set(`${module.addr} ${plain(node.name)}`, "interface");
    else if (
      /^(CELL|BEGIN|GENBLOCK|FORK|TASK|FUNC|CLOCKING)$/.test(node.type) &&
      !scopes.has(`${module.addr} ${plain(node.name)}`)
    ) {
      scopes.set(`${module.addr} ${plain(node.name)}`, "scope");
    }
    if (node.varp && node.access === "WR")
      writers.set(node.varp, (writers.get(node.varp) ?? []).slice(-20).concat(located));
  }
  const designModules = new Set(
    tree.root.modulesp?.flatMap((node) => (origin(node)?.role === "design" ? [node.origName] : [])),
  );

  const ofDesign = ({ node, module }: Located, target?: Located): string | undefined => {
    if (node.type === "CELL") {
      return target?.node.type === "MODULE" && isTestbench(target.node)
        ? "instantiate a module of the testbench"
        : undefined;
    }
    const root = plain(node.dotted?.split(/\.|__DOT__/)[0] ?? "");
    const scope = scopes.get(`${module.addr} ${root}`);
    if (scope === "interface" && target?.module.type === "IFACE") return undefined;
    const goesUp = root !== "" && scope === undefined && !designModules.has(root);
    return goesUp || isTestbench(target?.node)
      ? `refer to ${[node.dotted, node.name].filter(Boolean).join(".")}, which is outside the design`
      : undefined;
  };
  const ofAssertions = ({ node }: Located, target?: Located): string | undefined => {
    const isOutside = origin(target?.node) !== undefined && origin(target?.node)?.role !== "assertions";
    if (node.type === "CELL" || !isOutside) return undefined;
    if (node.varp) return node.access === "RD" ? undefined : `drive ${node.name}; assertions only observe`;
    return node.type === "FUNCREF" && target?.module.type === "PACKAGE" && !isTestbench(target.node)
      ? undefined
      : `call ${node.name}`;
  };

  return nodes.flatMap((located) => {
    const { node } = located;
    const report = (what: string | undefined, at = node): Diagnostic[] =>
      what
        ? [
            finding("forbidden-reach", `An editable file may not ${what}.`, {
              ...placeIn(unit, placeText(at)),
              hint: HINT,
            }),
          ]
        : [];

    // A port that is turned round lets the design choose its own stimulus.
    const port = node.type === "PIN" ? byAddress.get(node.modVarp ?? "")?.node : undefined;
    if (port && isRestricted(origin(port)) && isTestbench(node) && /^(OUTPUT|INOUT|REF)$/.test(port.direction ?? "")) {
      const [wire] = node.exprp ?? [];
      const rivals = (writers.get(wire?.varp ?? "") ?? []).filter((writer) => writer.node !== wire);
      const isNet = byAddress.get(wire?.varp ?? "")?.node.varType !== "VAR";
      const clashes = rivals.some(({ procedural }) => procedural || !isNet);
      return report(clashes ? `drive ${port.name}, which the testbench drives` : undefined, port);
    }
    if (!(REFERENCE.test(node.type) || node.type === "CELL") || !isRestricted(origin(node))) return [];
    const target = byAddress.get(node.varp ?? node.taskp ?? node.modp ?? "");
    return report((origin(node)?.role === "design" ? ofDesign : ofAssertions)(located, target));
  });
}

/**
 * A defparam leaves no trace in the tree, and sources that Verilator cannot elaborate have no tree. For those, a name
 * that the testbench has is refused unless the editable file seems to declare it too.
 */
export function suspectedReach(unit: Unit, hasTree: boolean): Diagnostic[] {
  const theirs = new Set<string>();
  const modules = new Set<string>();
  const declared = new Set<string>();
  for (const part of unit.parts) {
    part.tokens.forEach((token, at) => {
      const before = part.tokens[at - 1];
      const isDeclared =
        token.kind === "word" &&
        (before?.kind === "word" || /^[\]):]$/.test(before?.text ?? "")) &&
        !/^[.:]/.test(part.tokens[at + 1]?.text ?? "");
      const isStatement =
        /^(begin|end|else|initial|disable|return|\))$/.test(before?.text ?? "") &&
        !/^\(\.?/.test(part.tokens[at + 1]?.text ?? "");
      if (!isDeclared) return;
      const { role } = originOf(part, token);
      if (role === "testbench") theirs.add(token.text);
      else if (!isStatement) declared.add(token.text);
      if (role === "testbench" && before?.text === "module") modules.add(token.text);
    });
  }
  return unit.parts.flatMap((part) => {
    let inDefparam = false;
    return part.tokens.flatMap((token, at) => {
      const [before, after] = [part.tokens[at - 1]?.text, part.tokens[at + 1]?.text];
      if (token.text === "defparam" || token.text === ";") inDefparam = token.text === "defparam";
      if ((hasTree && !inDefparam) || before === "." || !isRestricted(originOf(part, token))) return [];
      const isForeign =
        modules.has(token.text) || token.text === "$root" || (theirs.has(token.text) && !declared.has(token.text));
      if (!isForeign || !(modules.has(token.text) || after === "." || before === "disable")) return [];
      const message = `An editable file may not refer to ${token.text}, which is outside the design.`;
      return [finding("forbidden-reach", message, { ...placeOf(unit, part, token), hint: HINT })];
    });
  });
}
