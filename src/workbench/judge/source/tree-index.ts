import type { Place } from "../../../shared/check/result.ts";
import { type ElaboratedTree, type Located, nodesOf, type TreeNode } from "./tree.ts";
import { type LineOrigin, originAt, placeIn, type Unit } from "./unit.ts";

/** Verilator's tree, with the way from a pointer to its node and from a node back to the sources. */
export class TreeIndex {
  readonly nodes: Located[];
  readonly modules: TreeNode[];
  readonly #byAddress: Map<string, Located>;

  constructor(
    readonly unit: Unit,
    private readonly tree: ElaboratedTree,
  ) {
    this.nodes = nodesOf(tree);
    this.modules = tree.root.modulesp ?? [];
    this.#byAddress = new Map(this.nodes.map((located) => [located.node.addr, located]));
  }

  at(address = ""): Located | undefined {
    return this.#byAddress.get(address);
  }

  /** Undefined for a node that no source holds, such as one of Verilator's own. */
  originOf(node?: TreeNode): LineOrigin | undefined {
    const [name = "", line] = node ? this.#placeText(node).split(":") : [];
    return originAt(this.unit, name, Number(line));
  }

  placeOf(node: TreeNode): Place {
    return placeIn(this.unit, this.#placeText(node));
  }

  /** UVM counts as the testbench. */
  isTestbench(node?: TreeNode): boolean {
    const origin = this.originOf(node);
    return origin?.role === "testbench" || (origin?.role === "library" && /\buvm_/.test(origin.file));
  }

  #placeText({ loc }: TreeNode): string {
    const [file = "", start] = loc.split(",");
    return `${this.tree.files[file]?.filename}:${start}`;
  }
}
