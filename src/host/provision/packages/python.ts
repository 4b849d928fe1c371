import type { Package } from "./client.ts";

/** The lab's Python. It is Debian 13's too, and both cocotb 1.9 and cocotb 2 have wheels for it. */
export const PYTHON = "3.13";

export const pythonAmong = (packages: Package[]): Package | undefined => packages.find(({ name }) => name === "python");

export const isLabPython = ({ version }: Package): boolean => version.startsWith(`${PYTHON}.`);

/** The conda packages that can stay as they are beside the lab's Python. */
export function fitForPython(packages: Package[]): Package[] {
  const python = pythonAmong(packages);
  if (!python || isLabPython(python)) return packages;
  return packages.filter(
    ({ name, build }) => !/^(python|python_abi|cpython|python-gil)$/.test(name) && !/(py|cp)3\d\d/.test(build),
  );
}
