import { relative } from "node:path";

/** Whether a path is this folder or lies below it. It reads only the names, so resolve links first where they count. */
export const isInside = (folder: string, path: string): boolean => !/^\.\.(\/|$)/.test(relative(folder, path));
