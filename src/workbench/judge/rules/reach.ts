import { type Diagnostic, finding } from "../../../shared/check/result.ts";
import type { ElaboratedTree, Located, TreeNode } from "../source/tree.ts";
import { TreeIndex } from "../source/tree-index.ts";
import type { Unit } from "../source/unit.ts";
import { isRestricted, UNLESS_OWN } from "./restricted.ts";
import { turnedPorts } from "./turned-ports.ts";

/** A use of a variable or a routine, or an instance of a module. */
const REFERENCE = /^(VARREF|VARXREF|FUNCREF|TASKREF|METHODCALL|NEW|CELL)$/;
const SCOPE = /^(CELL|BEGIN|GENBLOCK|FORK|TASK|FUNC|CLOCKING)$/;
const HINT = `A design meets its testbench only at its ports. List shared packages under \`design\`. ${UNLESS_OWN}`;

/** The names with which a dotted path of the design may start. */
interface PathRoots {
  /** By `scopeKey`. */
  scopes: Map<string, "interface" | "scope">;
  designModules: Set<string | undefined>;
}

/** Finds, in the elaborated tree, where an editable design or assertion touches what is not its own. */
export function forbiddenReach(unit: Unit, tree: ElaboratedTree): Diagnostic[] {
  const index = new TreeIndex(unit, tree);
  const roots = pathRootsOf(index);
  const turned = turnedPorts(index);
  const refuse = (what: string, node: TreeNode): Diagnostic =>
    finding("forbidden-reach", `An editable file may not ${what}.`, { ...index.placeOf(node), hint: HINT });

  return index.nodes.flatMap((located) => {
    const { node } = located;
    const port = turned.get(node);
    if (port) return [refuse(`drive ${port.name}, which the testbench drives`, port)];

    // Verilator's own variables and functions start with __V.
    if (node.name.startsWith("__V") || !REFERENCE.test(node.type)) return [];
    const origin = index.originOf(node);
    if (!isRestricted(origin)) return [];
    const target = index.at(node.varp ?? node.taskp ?? node.modp);
    const offence =
      origin?.role === "design" ? designOffence(index, roots, located, target) : assertionOffence(index, node, target);
    return offence ? [refuse(offence, node)] : [];
  });
}

/** A design may look down into itself and through its interface ports, and never up. */
function designOffence(index: TreeIndex, roots: PathRoots, from: Located, target?: Located): string | undefined {
  const { node, module } = from;
  const hitsTestbench = index.isTestbench(target?.node);
  if (node.type === "CELL") {
    return hitsTestbench && target?.node.type === "MODULE" ? "instantiate a module of the testbench" : undefined;
  }
  const root = withoutIndex(node.dotted?.split(/\.|__DOT__/)[0] ?? "");
  const scope = roots.scopes.get(scopeKey(module, root));
  if (scope === "interface" && target?.module.type === "IFACE") return undefined;
  const goesUp = root !== "" && scope === undefined && !roots.designModules.has(root);
  if (!goesUp && !hitsTestbench) return undefined;
  return `refer to ${[node.dotted, node.name].filter(Boolean).join(".")}, which is outside the design`;
}

/** Outside their own files, assertions may read any signal and call a shared package's functions. */
function assertionOffence(index: TreeIndex, node: TreeNode, target?: Located): string | undefined {
  const role = index.originOf(target?.node)?.role;
  if (node.type === "CELL" || role === undefined || role === "assertions") return undefined;
  if (node.varp) return node.access === "RD" ? undefined : `drive ${node.name}; assertions only observe`;
  const isShared = node.type === "FUNCREF" && target?.module.type === "PACKAGE" && !index.isTestbench(target.node);
  return isShared ? undefined : `call ${node.name}`;
}

function pathRootsOf(index: TreeIndex): PathRoots {
  const scopes: PathRoots["scopes"] = new Map();
  for (const { node, module } of index.nodes) {
    const isInterface = node.type === "VAR" && node.varType === "IFACEREF";
    if (!isInterface && !SCOPE.test(node.type)) continue;
    const key = scopeKey(module, withoutIndex(node.name));
    if (isInterface || !scopes.has(key)) scopes.set(key, isInterface ? "interface" : "scope");
  }
  const designs = index.modules.filter((module) => index.originOf(module)?.role === "design");
  return { scopes, designModules: new Set(designs.map(({ origName }) => origName)) };
}

const scopeKey = (module: TreeNode, name: string): string => `${module.addr} ${name}`;
const withoutIndex = (name: string): string => name.replace(/(__BRA__|\[).*/, "");
