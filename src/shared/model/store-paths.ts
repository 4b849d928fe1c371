/** The folder of an Ollama store that holds the models whose names have no host. */
export const DEFAULT_HOST = "registry.ollama.ai";

export function splitName(name: string): { repository: string; tag: string } {
  const [model = "", tag = ""] = name.split(":");
  return { repository: model.includes("/") ? model : `library/${model}`, tag };
}

/** Relative to the store. */
export function manifestPath(name: string): string {
  const { repository, tag } = splitName(name);
  return `manifests/${DEFAULT_HOST}/${repository}/${tag}`;
}

/** Relative to the store. */
export function blobPath(hash: string): string {
  return `blobs/${hash.replace(":", "-")}`;
}
