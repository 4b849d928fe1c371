import type { Token } from "../../source/lexer.ts";
import { type ElaboratedTree, nodesOf, type TreeNode } from "../../source/tree.ts";
import { originOf, type Unit } from "../../source/unit.ts";

/** The tokens outside UVM itself. */
function ownTokens({ parts }: Unit): Token[] {
  return parts.flatMap((part) => part.tokens.filter((token) => !/(^|\/)uvm_[^/]*$/.test(originOf(part, token).file)));
}

/**
 * The configuration that opens signals to UVM's backdoor. An open signal cannot be optimised away, so there is none
 * for a testbench that has no register model and calls no uvm_hdl function.
 */
export async function backdoorLines(unit: Unit, readTree: () => Promise<ElaboratedTree>): Promise<string[]> {
  const tokens = ownTokens(unit);
  if (!tokens.some(({ text }) => /^uvm_(hdl_|reg|mem)/.test(text))) return [];
  const modules = tokens.flatMap(({ kind, text }, at) =>
    kind === "word" && /^(module|interface|automatic)$/.test(tokens[at - 1]?.text ?? "") ? text : [],
  );
  const open = [
    'public_flat_rd -module "uvm_pkg" -var "UVM_HDL_MAX_WIDTH"',
    ...[...new Set(modules)].map((name) => `public_flat_rw -module ${JSON.stringify(name)} -var "*"`),
  ];
  if (!tokens.some(({ text }) => /^uvm_hdl_(force|release)/.test(text))) return open;

  // Verilator refuses to make most other types forceable, and each forceable signal slows it.
  const named = new Set(tokens.flatMap(({ kind, text }) => (kind === "string" ? text.split(/[^\w$]+/) : [])));
  const tree = await readTree();
  const isPacked = packedTypes(tree);
  const forceable = nodesOf(tree).flatMap(({ node, module, procedural }) =>
    node.type === "VAR" &&
    !procedural &&
    named.has(node.name) &&
    /^(VAR|WIRE|PORT)$/.test(node.varType ?? "") &&
    modules.includes(module.origName ?? module.name) &&
    isPacked(node.dtypep)
      ? `forceable -module "${module.origName ?? module.name}" -var "${node.name}"`
      : [],
  );
  return [...open, ...new Set(forceable)];
}

function packedTypes({ root }: ElaboratedTree): (address?: string) => boolean {
  const types = new Map<string, TreeNode>();
  for (const queue = [root]; queue.length > 0; ) {
    const node = queue.pop() as TreeNode;
    if (node.type.endsWith("DTYPE")) types.set(node.addr, node);
    for (const children of Object.values(node))
      if (Array.isArray(children)) for (const child of children) queue.push(child);
  }
  const isPacked = (address = ""): boolean => {
    const { type = "", keyword = "", packed, refDTypep } = types.get(address) ?? {};
    if (type === "REFDTYPE") return isPacked(refDTypep);
    return (
      /^(PACKARRAY|ENUM)DTYPE$/.test(type) ||
      packed === true ||
      /^(logic|bit|byte|(short|long)?int|integer)$/i.test(keyword)
    );
  };
  return isPacked;
}
