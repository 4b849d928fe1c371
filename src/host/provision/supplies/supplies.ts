import type { LabConfig } from "../lab-file/lab-schema.ts";
import type { LibraryConfig, ToolConfig } from "../lab-file/supplied.ts";

/** A tool or library that lab.yaml supplies. */
export interface Supply extends Partial<ToolConfig & LibraryConfig> {
  kind: "sukimasim" | "tool" | "library";
  name: string;
  /** Its key in the lock, and its step in the audit: sukimasim, tool:NAME or library:NAME. */
  id: string;
  /** Its folder in the workbench. */
  prefix: string;
  from: string;
  exclude: string[];
}

export const SUKIMASIM_HOME = "/opt/tools/sukimasim";

export function suppliesOf({ sukimasim, tools = {}, libraries = {} }: LabConfig): Supply[] {
  const each = (kind: "tool" | "library", folder: string, items: Record<string, ToolConfig | LibraryConfig>) =>
    Object.entries(items).map(([name, item]) => ({
      ...item,
      kind,
      name,
      id: `${kind}:${name}`,
      prefix: `${folder}/${name}`,
    }));
  const own = { kind: "sukimasim", name: "sukimasim", id: "sukimasim", prefix: SUKIMASIM_HOME } as const;
  return [
    ...(sukimasim ? [{ ...sukimasim, ...own }] : []),
    ...each("tool", "/opt/tools", tools),
    ...each("library", "/opt/libraries", libraries),
  ];
}

export function titleOf({ kind, name }: Supply): string {
  return kind === "sukimasim" ? name : `the ${kind} ${name}`;
}
