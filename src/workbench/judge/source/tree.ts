/** The fields that airlab reads of a node in Verilator's JSON tree. A field that ends in "p" points or nests. */
export interface TreeNode {
  type: string;
  name: string;
  origName?: string;
  addr: string;
  /** FILE,LINE:COLUMN,LINE:COLUMN, where FILE is a key of `files`. */
  loc: string;
  dotted?: string;
  access?: string;
  direction?: string;
  varType?: string;
  dtypep?: string;
  refDTypep?: string;
  keyword?: string;
  packed?: boolean;
  varp?: string;
  taskp?: string;
  modp?: string;
  modVarp?: string;
  exprp?: TreeNode[];
  modulesp?: TreeNode[];
}

export interface ElaboratedTree {
  root: TreeNode;
  files: Record<string, { filename: string }>;
}

export interface Located {
  node: TreeNode;
  /** The module, interface or package that holds it. */
  module: TreeNode;
  /** It is in an initial or always block, a task or a function. */
  procedural: boolean;
  /** It is in a variable's initial value or a force, which may overrule a port without clashing with it. */
  overrules: boolean;
}

export function nodesOf({ root }: ElaboratedTree): Located[] {
  const all: Located[] = (root.modulesp ?? []).map((node) => ({
    node,
    module: node,
    procedural: false,
    overrules: false,
  }));
  for (const { node, module, procedural, overrules } of all) {
    const isOverruling = overrules || /^(INITIALSTATIC|ASSIGNFORCE|RELEASE)$/.test(node.type);
    const inside = procedural || (/^(INITIAL|ALWAYS|TASK|FUNC)/.test(node.type) && !isContinuous(node));
    for (const children of Object.values(node)) {
      if (Array.isArray(children))
        for (const child of children) all.push({ node: child, module, procedural: inside, overrules: isOverruling });
    }
  }
  return all;
}

const isContinuous = (node: TreeNode): boolean => node.keyword === "cont_assign";
