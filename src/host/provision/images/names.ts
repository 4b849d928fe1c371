export const IMAGE_NAMES = ["sentinel", "ollama", "workbench"] as const;
export type ImageName = (typeof IMAGE_NAMES)[number];

/** Podman puts localhost/ before a short name. Writing it out gives one name on every engine, and no registry. */
export function repositoryOf(name: ImageName | "stage"): string {
  return `localhost/airlab/${name}`;
}
