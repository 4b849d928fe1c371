import { type Diagnostic, finding } from "../../../shared/check/result.ts";
import { type ElaboratedTree, type Located, nodesOf, type TreeNode } from "../source/tree.ts";
import { type LineOrigin, originAt, originOf, placeIn, type Unit } from "../source/unit.ts";

const REFERENCE = /^(VARREF|VARXREF|FUNCREF|TASKREF|METHODCALL|NEW)$/;
const SHARED_NET = /^(pull(up|down)|(bufif|notif|r?tran)\w*|tri\w{0,3}|wand|wor|\d*'\w*[zZ]\w*)$/;
const HINT = "A design meets its testbench only at its ports. List shared packages under `design`.";

export const isRestricted = (origin?: LineOrigin): boolean => origin?.editable === true && origin.role !== "testbench";

/** Finds, in the elaborated tree, where an editable design or assertion touches what is not its own. */
export function forbiddenReach(unit: Unit, tree: ElaboratedTree): Diagnostic[] {
  const nodes = nodesOf(tree);
  const byAddress = new Map(nodes.map((located) => [located.node.addr, located]));
  const placeText = ({ loc }: TreeNode): string => {
    const [file = "", start] = loc.split(",");
    return `${tree.files[file]?.filename}:${start}`;
  };
  const origin = (node?: TreeNode): LineOrigin | undefined => {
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

  const portOf = (pin: TreeNode): TreeNode | undefined => byAddress.get(pin.modVarp ?? "")?.node;
  const designOutputs = new Set(
    nodes.flatMap(({ node }) => (origin(portOf(node))?.role === "design" ? (node.exprp ?? []) : [])),
  );
  const sharesNets = unit.parts.some((part) =>
    part.tokens.some((token) => SHARED_NET.test(token.text) && !originOf(part, token).editable),
  );
  /** An input that is made an output lets the design choose its own stimulus. */
  const turnedPort = (pin: TreeNode): TreeNode | undefined => {
    const port = portOf(pin);
    if (!isRestricted(origin(port)) || !isTestbench(pin) || !/^(OUTPUT|INOUT|REF)$/.test(port?.direction ?? ""))
      return undefined;
    const signal = pin.exprp?.[0]?.varp ?? "";
    const isBus = sharesNets && byAddress.get(signal)?.node.varType !== "VAR";
    const rivals = (writers.get(signal) ?? []).filter(({ node, overrules }) => !overrules && !designOutputs.has(node));
    return rivals.some(({ procedural }) => procedural || !isBus) ? port : undefined;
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

    const turned = turnedPort(node);
    if (turned) return report(`drive ${turned.name}, which the testbench drives`, turned);
    // Verilator's own variables and functions start with __V.
    if (node.name.startsWith("__V")) return [];
    if (!(REFERENCE.test(node.type) || node.type === "CELL") || !isRestricted(origin(node))) return [];
    const target = byAddress.get(node.varp ?? node.taskp ?? node.modp ?? "");
    return report((origin(node)?.role === "design" ? ofDesign : ofAssertions)(located, target));
  });
}
