import { dirname, resolve } from "node:path";
import { typedPath } from "../../../shared/task/paths.ts";
import { nearest, type Project } from "./project.ts";

/** What one top module needs. */
export interface Closure {
  /** To be listed, each after those that it needs. */
  files: string[];
  /** Those that an `include brings in. */
  headers: string[];
  include: string[];
  /** The listed files that each one needs. */
  needs: Map<string, string[]>;
  /** Headers that the project does not have. */
  missing: string[];
}

/** Versions of a module for one vendor's chips need that vendor's cells. */
const FOR_HARDWARE = /fpga|xilinx|altera|lattice|asic|netlist|synth|deprecated/i;
const UVM_OWN = /(^|\/)uvm_(pkg\.sv|macros\.svh)$/;

/** `preferred` are files that the project itself lists, which win over others that declare the same module. */
export function closureOf(project: Project, start: string, preferred: string[] = []): Closure {
  const [headers, include, missing] = [new Set<string>(), new Set<string>(), new Set<string>()];
  const needs = new Map<string, string[]>();
  const [files, chosen] = [[] as string[], new Map<string, string>()];
  const known = new Set(project.files);

  function findHeader(name: string, from: string): string | undefined {
    const near = [dirname(from), project.folder, ...include]
      .map((base) => typedPath(base, name))
      .find((path) => known.has(path));
    const tail = `/${name.replaceAll("\\", "/").replace(/^(\.\.?\/)+/, "")}`;
    const found =
      near ??
      nearest(
        project.files.filter((file) => file.endsWith(tail)),
        dirname(from),
      );
    if (!found) missing.add(name);
    else if (!near) include.add(found.slice(0, -tail.length));
    return found;
  }

  function visit(file: string): void {
    if (needs.has(file)) return;
    needs.set(file, []);
    const texts = new Set([file]);
    for (const text of texts) {
      for (const name of project.outline(text).includes.filter((each) => !UVM_OWN.test(each))) {
        const header = findHeader(name, text);
        if (header) for (const set of [texts, headers]) set.add(header);
      }
    }
    const outlines = [...texts].map((text) => project.outline(text));
    for (const { name } of outlines.flatMap(({ declares }) => declares)) chosen.set(name, file);
    const providers = outlines
      .flatMap(({ uses }) => [...uses])
      .flatMap((name) => {
        const offers = project.declaring(name).filter((each) => !UVM_OWN.test(each));
        const plain = offers.filter((each) => !FOR_HARDWARE.test(project.pathOf(each)));
        const provider =
          chosen.get(name) ??
          offers.find((each) => preferred.includes(each)) ??
          nearest(plain.length > 0 ? plain : offers, dirname(file));
        return provider && provider !== file ? provider : [];
      });
    needs.set(file, [
      ...new Set([...macroFiles(project, outlines.map(({ code }) => code).join("\n"), file), ...providers]),
    ]);
    for (const other of needs.get(file) ?? []) visit(other);
    files.push(file);
  }

  visit(resolve(start));
  return {
    files: files.filter((file) => !headers.has(file)),
    headers: [...headers],
    include: [...include],
    needs,
    missing: [...missing],
  };
}

/** Older projects compile a file of macros first, and include it nowhere. */
function macroFiles(project: Project, code: string, from: string): string[] {
  const undefinedNames = [...new Set(code.match(/(?<=`)[A-Z]\w*/g))].filter(
    (name) => !new RegExp(`\`(define|ifn?def)\\s+${name}\\b`).test(code),
  );
  if (undefinedNames.length === 0) return [];
  const candidates = project.named(/\.s?vh?$/i).filter((file) => project.outline(file).declares.length === 0);
  return undefinedNames.flatMap((name) => {
    const defines = new RegExp(`\`define\\s+${name}\\b`);
    return (
      nearest(
        candidates.filter((file) => defines.test(project.outline(file).code)),
        dirname(from),
      ) ?? []
    );
  });
}
