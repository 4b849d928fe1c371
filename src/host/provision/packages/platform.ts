/** The machines that a lab can be for, by conda's names, with what everyone else calls their processors. */
export const PLATFORMS = {
  "linux-64": { title: "x86-64", node: "x64", debian: "amd64", uname: "x86_64" },
  "linux-aarch64": { title: "Arm", node: "arm64", debian: "arm64", uname: "aarch64" },
} as const;

export type Platform = keyof typeof PLATFORMS;
export const PLATFORM_NAMES = Object.keys(PLATFORMS) as [Platform, ...Platform[]];
export const USUAL_PLATFORM: Platform = "linux-64";

/** Whether this machine runs that platform's programs by itself, with no container or emulation. */
export function isNative(platform: Platform): boolean {
  return process.platform === "linux" && process.arch === PLATFORMS[platform].node;
}
