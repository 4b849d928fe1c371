import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { hostPathOf, IN_VIRTUAL_MACHINE } from "../../src/host/lab/engine/desktop-paths.ts";
import { desktopLabels, IN_MACHINE } from "../support/desktop.ts";
import { folderWith } from "../support/folders.ts";

const read = (Source, asked, distro = "", Target = "/workspace") =>
  hostPathOf({ Source, Destination: "/workspace" }, desktopLabels(asked ? [{ Source: asked, Target }] : []), distro);

/** As a real Docker Desktop listed /etc/timezone. */
const TIMEZONE =
  "/run/desktop/mnt/host/wsl/docker-desktop-bind-mounts/Debian/20d6ceed201c4b2f67ae83b566216415ae9ed8cdce0ac5e71f51907c8500e655";

test.each([
  ["/host_mnt/Users/ann/設計 1", undefined, "", "/Users/ann/設計 1"],
  ["/Users/ann/cpu", undefined, "", "/Users/ann/cpu"],
  ["/host_mnt", undefined, "", "/"],
  ["/host_mnt/Users/ann/.ssh", "/Users/ann/cpu", "", "/Users/ann/.ssh"],
  [TIMEZONE, "/etc/timezone", "Debian", "/etc/timezone"],
  ["/run/desktop/mnt/host/c/cpu", "/mnt/c/cpu", "Debian", "/mnt/c/cpu"],
])("%s, labelled %s, in the distribution %j, is the host's %s", (source, asked, distro, expected) => {
  expect(read(source, asked, distro)).toBe(expected);
});

test("a path keeps the spelling that was asked for, though Desktop follows its links", () => {
  const [real, link] = [folderWith(), join(folderWith(), "link")];
  symlinkSync(real, link);
  expect(read(IN_MACHINE.mac(link), link)).toBe(link);
  expect(read(IN_MACHINE.wsl(real), link, "Debian")).toBe(link);
});

test.each([
  ["a folder that is not shared", "/var/lib", "/var/lib", ""],
  ["a folder that is not shared, on WSL", "/home/ann", "/home/ann", "Debian"],
  ["a forwarded socket", "/socket_mnt/Users/ann/cpu", "/Users/ann/cpu", ""],
  ["a name that only starts like the share's", "/host_mnt2/ann", "/ann", ""],
  ["a Windows drive under a Mac's prefix", "/host_mnt/c/cpu", "/c/cpu", "Debian"],
  ["a hash with no label", TIMEZONE, undefined, "Debian"],
  ["a hash of another path", TIMEZONE, "/home/ann/cpu", "Debian"],
  ["the same path in another distribution", TIMEZONE, "/etc/timezone", "Ubuntu"],
  ["a distribution's path, outside WSL", TIMEZONE, "/etc/timezone", ""],
  ["another drive", "/run/desktop/mnt/host/d/cpu", "/mnt/c/cpu", "Debian"],
])("%s stays the virtual machine's", (_, source, asked, distro) => {
  expect(read(source, asked, distro)).toBe(IN_VIRTUAL_MACHINE + source);
});

test("neither dots nor the label of another mount make a path the host's", () => {
  expect(read("/host_mnt/../var/lib")).toBe(`${IN_VIRTUAL_MACHINE}/var/lib`);
  expect(read(TIMEZONE, "/etc/timezone", "Debian", "/other")).toBe(IN_VIRTUAL_MACHINE + TIMEZONE);
});
