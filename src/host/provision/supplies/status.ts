import type { LabConfig } from "../lab-file/lab-schema.ts";

export interface SuppliedStatus {
  sukimasim: "installed" | "not installed";
  /** The names in lab.yaml. They are in the lab once it is built. */
  tools: string[];
  libraries: string[];
  lsp: string[];
}

export function suppliedStatus(config: LabConfig, isBuilt: boolean): SuppliedStatus {
  const { sukimasim, tools = {}, libraries = {}, lsp = {} } = config;
  return {
    sukimasim: sukimasim && isBuilt ? "installed" : "not installed",
    tools: Object.keys(tools),
    libraries: Object.keys(libraries),
    lsp: Object.keys(lsp),
  };
}
