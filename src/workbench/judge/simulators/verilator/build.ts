import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { JudgeJob } from "../../job.ts";
import { cacheFolder, digestOf, pruneObjects } from "../cache.ts";
import { cachedObject, findToolchain, runCompiler, runtimeObject, sharedHeader } from "./toolchain.ts";

const FILES_PER_GROUP = 40;
const BYTES_PER_GROUP = 2 ** 20;

/**
 * Compiles and links the C++ that Verilator wrote in `folder`. Objects are cached by content, so an edit, or a
 * mutant, compiles only the groups of files that it changed. Returns the program.
 */
export async function buildModel(job: JudgeJob, folder: string, manyToCome: boolean): Promise<string> {
  const toolchain = await findToolchain(job);
  const read = (name: string): Buffer => readFileSync(join(folder, name));
  const names = readdirSync(folder).sort();
  const headers = digestOf(...names.filter((name) => name.endsWith(".h")).flatMap((name) => [name, read(name)]));
  const sources = new Map(names.filter((name) => name.endsWith(".cpp")).map((name) => [name, read(name)]));
  const groups = groupsOf(sources);
  const { optimize } = job.snapshot.task;
  // Without VM_TRACE, a traced model writes a waveform's header and no values.
  const tracing = names.some((name) => name.includes("__Trace")) ? ["-DVM_TRACE=1"] : [];
  const flags = [...toolchain.flags, ...tracing, optimize ? "-O2" : "-O0"];

  const shared = groups.length === 1 && !optimize ? sharedHeader(toolchain) : undefined;
  let ownHeader: Promise<unknown> | undefined;
  const headerOptions = async (): Promise<string[]> => {
    if (groups.length === 1) {
      if (manyToCome) await shared?.make();
      return shared?.options() ?? [];
    }
    ownHeader ??= runCompiler(job, folder, [...flags, "-x", "c++-header", "Vsim__pch.h"]);
    await ownHeader;
    return ["-include", "Vsim__pch.h"];
  };

  const model = groups.map((group, index) => {
    const key = digestOf(headers, ...flags, ...group.flatMap((name) => [name, sources.get(name) ?? ""]));
    return cachedObject(job, key, folder, async () => {
      writeFileSync(join(folder, `group${index}.cc`), group.map((name) => `#include "${name}"\n`).join(""));
      return [...flags, ...(await headerOptions()), `group${index}.cc`];
    });
  });
  const runtime = [
    ...read("Vsim_classes.mk")
      .toString()
      .matchAll(/^\s+(verilated\w*) \\$/gm),
  ].map(([, name = ""]) => runtimeObject(job, name));
  const foreign = job.libraries.flatMap(({ dpi, include }) =>
    dpi.map(async (file) => {
      if (/\.(so|a|o)$/.test(file)) return file;
      const language = file.endsWith(".c") ? ["-x", "c", ...flags.filter((flag) => flag.startsWith("-I"))] : flags;
      const args = [...language, "-I.", ...include.map((path) => `-I${path}`), file];
      return cachedObject(job, digestOf(await runCompiler(job, folder, ["-E", ...args])), folder, async () => args);
    }),
  );

  const pieces = [...model, ...runtime, ...foreign];
  await Promise.allSettled(pieces);
  await runCompiler(job, folder, [...(await Promise.all(pieces)), "-pthread", "-latomic", "-o", "simulation"]);
  shared?.start();
  if (!manyToCome) pruneObjects(cacheFolder("objects"));
  return join(folder, "simulation");
}

/** A file's group depends on its name alone, so a new file does not move the others. */
export function groupsOf(sources: Map<string, Buffer>): string[][] {
  const bytes = [...sources.values()].reduce((sum, { length }) => sum + length, 0);
  const count = 2 ** Math.ceil(Math.log2(Math.max(1, sources.size / FILES_PER_GROUP, bytes / BYTES_PER_GROUP)));
  const groups: string[][] = Array.from({ length: count }, () => []);
  for (const name of sources.keys()) groups[Number.parseInt(digestOf(name).slice(0, 6), 16) % count]?.push(name);
  return groups.filter((group) => group.length > 0);
}
