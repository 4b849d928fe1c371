/** The program that an editor starts, through `airlab exec`. */
export const LANGUAGE_SERVER = "airlab-lsp";

/** A folder or file of the host, and where the workbench has it. */
export interface FolderPair {
  host: string;
  lab: string;
}

/** The variable in which the language server gets its pairs, as JSON. */
export const HOST_FOLDERS = "AIRLAB_HOST_FOLDERS";
