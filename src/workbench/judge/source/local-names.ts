import { writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { IMAGE } from "../../../shared/policy/image.ts";
import type { JudgeJob } from "../job.ts";
import { runTool } from "../run/confined.ts";
import { writeTexts } from "../simulators/simulator.ts";
import type { Token } from "./lexer.ts";
import { originAt, type Part, type Unit } from "./unit.ts";

/** Those of these names that slang finds to be the design's own variables, ports or interfaces. None, if it cannot tell. */
export async function ownNames(job: JudgeJob, unit: Unit, asked: { part: Part; token: Token }[]): Promise<Set<Token>> {
  if (asked.length === 0) return new Set();
  const cwd = writeTexts(job, new Map(unit.parts.map(({ name, text }) => [name, text])));
  const files = unit.parts.map(({ name }) => join(cwd, name));
  const sources = { files, include: [], defines: [], parameters: [], top: job.snapshot.task.top };
  const names = asked.map(({ part, token }) => [
    join(cwd, part.name),
    Buffer.byteLength(part.text.slice(0, token.start)),
    token.text,
  ]);
  writeFileSync(join(cwd, "names.json"), JSON.stringify({ sources, names }));
  const command = [
    "env",
    `PYTHONPATH=${IMAGE.ownPython}`,
    IMAGE.python,
    "-B",
    join(IMAGE.share, "slang_worker/local_names.py"),
  ];
  const { exitCode, output } = await runTool([...command, "names.json"], { cwd, signal: job.signal, seconds: 120 });
  const places: ([file: string, line: number, isPortType: boolean] | null)[] = exitCode === 0 ? JSON.parse(output) : [];
  const isOwn = (_: unknown, at: number): boolean => {
    const [file = "", line = 0, isPortType] = places[at] ?? [];
    const role = originAt(unit, basename(file), line)?.role;
    return isPortType || (role !== undefined && role !== "testbench");
  };
  return new Set(asked.filter(isOwn).map(({ token }) => token));
}
