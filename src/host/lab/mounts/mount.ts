/** A file or folder of the host that a container sees. */
export interface Mount {
  service: string;
  source: string;
  target: string;
  writable: boolean;
}

export function describeMount({ service, source, target, writable }: Mount): string {
  return `${service}: ${source} as ${target}, ${writable ? "writable" : "read-only"}`;
}

/** Those that a summary shows: the workspace, and any that is neither one of airlab's own nor a guard. */
export function notableMounts(mounts: Mount[]): Mount[] {
  const isUsual = ({ target }: Mount) =>
    /^\/(etc\/(hosts|passwd|resolv\.conf)|home\/lab|models|run\/relay|spool)$/.test(target);
  const isGuard = (mount: Mount) =>
    mounts.some(
      ({ source, target }) =>
        target !== mount.target &&
        mount.source === source + mount.target.slice(target.length) &&
        mount.target.startsWith(`${target}/`),
    );
  return mounts.filter((mount) => !isUsual(mount) && !isGuard(mount));
}
