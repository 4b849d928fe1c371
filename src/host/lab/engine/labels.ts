/** The labels by which airlab finds its containers. */
export const Label = {
  home: "airlab.home",
  /** On a throwaway lab: the stamp of the process that must remove it. */
  owner: "airlab.owner",
  /** On a lab whose workspace was taken from the current folder, not chosen. */
  implicit: "airlab.implicit-workspace",
  workspace: "airlab.workspace",
  /** Tells the workspace from a later folder at the same path. */
  inode: "airlab.workspace-inode",
  service: "com.docker.compose.service",
} as const;
