import { copyFileSync, mkdtempSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { JudgeJob } from "../../job.ts";
import { whileReporting } from "../../slow-step.ts";
import { cacheFolder, digestOf, pruneObjects } from "../cache.ts";
import { groupsOf } from "./groups.ts";
import {
  allOrFirstFailure,
  cachedFile,
  cachedObject,
  findToolchain,
  MODEL_FLAGS,
  runCompiler,
  runtimeObject,
  sharedHeader,
} from "./toolchain.ts";

/** Only a main() or a $c() can. A comment that looks like it costs only time. */
export function usesExceptions(code: string): boolean {
  const keyword = /\b(try|throw)\b/;
  const isCode = (line: string): boolean => keyword.test(line.replace(/'\\?.'|"([^"\\]|\\.)*"/g, ""));
  return keyword.test(code) && code.split("\n").some((line) => keyword.test(line) && isCode(line));
}

/** The cached objects of what Verilator wrote, and the pieces of its run-time library that they need. */
export interface Model {
  objects: string[];
  runtime: string[];
}

/**
 * Compiles the C++ that Verilator wrote in `folder`. Objects are cached by content, so an edit, or a mutant, compiles
 * only the groups of files that it changed.
 */
export async function compileModel(job: JudgeJob, folder: string, manyToCome: boolean): Promise<Model> {
  const toolchain = await findToolchain(job);
  const read = (name: string): Buffer => readFileSync(join(folder, name));
  const names = readdirSync(folder).sort();
  const declared = names.filter((name) => name.endsWith(".h")).flatMap((name) => [name, read(name)]);
  const headers = digestOf(...declared);
  const sources = new Map(names.filter((name) => name.endsWith(".cpp")).map((name) => [name, read(name)]));
  const groups = groupsOf(sources);
  const { optimize } = job.snapshot.task;
  // Without VM_TRACE, a traced model writes a waveform's header and no values.
  const listed = [...`${read("Vsim_classes.mk")}`.matchAll(/^\s+(verilated\w*) \\$/gm)].map(([, name = ""]) => name);
  // The piece for covergroups is always built to count.
  const runtime = listed.includes("verilated_covergroup") ? [...new Set([...listed, "verilated_cov"])] : listed;
  const isFst = runtime.includes("verilated_fst_c");
  const tracing = names.some((name) => name.includes("__Trace")) ? ["-DVM_TRACE=1"] : [];
  if (isFst) tracing.push("-DVM_TRACE_FST=1");
  const mayThrow = [...declared, ...sources.values()].some((text) => usesExceptions(`${text}`));
  const flags = [...toolchain.flags, ...tracing, ...(mayThrow ? [] : MODEL_FLAGS), optimize ? "-O2" : "-O0"];

  const shared = groups.length === 1 && !optimize && !mayThrow ? sharedHeader(toolchain) : undefined;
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

  let done = 0;
  const compiling = allOrFirstFailure(job, [...runtime, ...groups], async (own, piece, index) => {
    if (typeof piece === "string") return runtimeObject(own, piece);
    const key = digestOf(headers, ...flags, ...piece.flatMap((name) => [name, sources.get(name) ?? ""]));
    return cachedObject(own, key, folder, async () => {
      writeFileSync(join(folder, `group${index}.cc`), piece.map((name) => `#include "${name}"\n`).join(""));
      return [...flags, ...(await headerOptions()), `group${index}.cc`];
    }).finally(() => done++);
  });
  const objects = await whileReporting(job, () => `Compiling C++: ${done} of ${groups.length} parts done`, compiling);
  shared?.start();
  return { objects: objects.slice(runtime.length), runtime };
}

/** Returns the program. Each cached object is named by its content, so the same names link to the same program. */
export async function link(job: JudgeJob, model: Model, more: string[], manyToCome: boolean): Promise<string> {
  const runtime = await allOrFirstFailure(job, model.runtime, runtimeObject);
  const args = [...model.objects, ...runtime, ...more, "-pthread", "-latomic", "-ldl", "-lrt"];
  const program = join(mkdtempSync(join(job.scratch, "program-")), "simulation");
  if (manyToCome) {
    await runCompiler(job, job.scratch, [...args, "-o", program]);
    return program;
  }
  // A library's own archives and objects are not named so.
  const prebuilt = more.filter((file) => /\.[ao]$/.test(file)).map((file) => readFileSync(file));
  // A simulation may not read the cache.
  copyFileSync(await cachedFile(job, digestOf(...args, ...prebuilt), job.scratch, async () => args), program);
  pruneObjects(cacheFolder("objects"));
  return program;
}
