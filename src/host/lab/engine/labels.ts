/** The labels by which airlab finds its containers. */
export const Label = {
  home: "airlab.home",
  /** On a throwaway lab: the stamp of the process that must remove it. On the judge's: `JUDGE_OWNER`. */
  owner: "airlab.owner",
  /** On a lab whose workspace was taken from the current folder, not chosen. */
  implicit: "airlab.implicit-workspace",
  workspace: "airlab.workspace",
  /** Tells the workspace from a later folder at the same path. */
  inode: "airlab.workspace-inode",
  project: "com.docker.compose.project",
  service: "com.docker.compose.service",
} as const;

/** No process has this stamp, so an airlab from before the judge's lab takes that for abandoned, and removes it. */
export const JUDGE_OWNER = "judge";
