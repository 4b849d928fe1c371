import type { Located, TreeNode } from "../source/tree.ts";
import type { TreeIndex } from "../source/tree-index.ts";
import { originOf, type Unit } from "../source/unit.ts";
import { isRestricted } from "./restricted.ts";

const SHARED_NET = /^(pull(up|down)|(bufif|notif|r?tran)\w*|tri\w{0,3}|wand|wor|\d*'\w*[zZ]\w*)$/;
const DRIVING = /^(OUTPUT|INOUT|REF)$/;
const KEPT_WRITERS = 20;

/**
 * An input that is made an output lets the design choose its own stimulus. Returns each editable port that drives a
 * signal which the testbench drives too, by the pin that connects the two.
 */
export function turnedPorts(index: TreeIndex): Map<TreeNode, TreeNode> {
  const portOf = (pin: TreeNode): TreeNode | undefined => index.at(pin.modVarp)?.node;
  const pins = index.nodes.map(({ node }) => node).filter(portOf);
  const onDesignPorts = new Set(
    pins.flatMap((pin) => (index.originOf(portOf(pin))?.role === "design" ? (pin.exprp ?? []) : [])),
  );
  const writers = writersBySignal(index.nodes);
  const hasBuses = sharesNets(index.unit);

  const turned = new Map<TreeNode, TreeNode>();
  for (const pin of pins) {
    const port = portOf(pin);
    if (!port || !isRestricted(index.originOf(port))) continue;
    if (!index.isTestbench(pin) || !DRIVING.test(port.direction ?? "")) continue;
    const signal = pin.exprp?.[0]?.varp ?? "";
    const rivals = (writers.get(signal) ?? []).filter(({ node, overrules }) => !overrules && !onDesignPorts.has(node));
    // A bus may have several continuous drivers.
    const isBus = hasBuses && index.at(signal)?.node.varType !== "VAR";
    if (rivals.some(({ procedural }) => procedural || !isBus)) turned.set(pin, port);
  }
  return turned;
}

function writersBySignal(nodes: Located[]): Map<string, Located[]> {
  const writers = new Map<string, Located[]>();
  for (const located of nodes) {
    const { varp, access } = located.node;
    if (varp && access === "WR") writers.set(varp, [...(writers.get(varp) ?? []).slice(-KEPT_WRITERS), located]);
  }
  return writers;
}

/** The protected sources show that they expect nets with more than one driver. */
function sharesNets({ parts }: Unit): boolean {
  return parts.some((part) =>
    part.tokens.some((token) => SHARED_NET.test(token.text) && !originOf(part, token).editable),
  );
}
