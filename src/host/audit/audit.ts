import { hostname } from "node:os";
import own from "../../../package.json" with { type: "json" };
import { badInput } from "../../shared/error.ts";
import { loadRules, type Rule } from "../../shared/policy/rules.ts";
import { suggest } from "../../shared/text/suggest.ts";
import { asset } from "../assets.ts";
import type { Job } from "../job.ts";
import { describeEngine } from "../lab/engine/engine.ts";
import { writeJournal } from "../lab/journal/append.ts";
import { userName } from "../lab/journal/entry.ts";
import type { Site } from "../lab/site.ts";
import { installedVersionOf } from "../provision/lab-file/installed.ts";
import { type Lock, packagesOf } from "../provision/lock/lock-file.ts";
import type { SetName } from "../provision/lock/requests.ts";
import { collectEvidence } from "./collect.ts";
import { findingsOf } from "./findings.ts";
import { readHost } from "./host.ts";
import type { AuditOptions } from "./options.ts";
import { describeOutside } from "./relay.ts";
import type { AuditReport } from "./report/schema.ts";
import { suppliedVersions } from "./tools.ts";

/** Audits a lab of its own, started from the same compose.yaml and images as the user's. */
export async function audit(job: Job, site: Site, options: AuditOptions = {}): Promise<AuditReport> {
  const started = Date.now();
  const rules = await loadRules(asset("policy"));
  const without = droppedRules(options.without ?? [], rules);
  const { work, notes, upMounts, mounts = [], ...seen } = await collectEvidence(job, site, { ...options, without });

  const { exec } = options;
  const { lab, lock, build, engine } = site;
  const images = Object.entries(build.images).map(([name, { digest, bytes }]) => [name, { digest, bytes }]);
  const findings = findingsOf(seen, rules, without);
  const scope = [exec ? "one command" : options.only ? "some steps" : "full", ...without.map((id) => `without ${id}`)];
  const entry = { verdict: findings.verdict, workload: scope.join(", "), attempts: findings.attempts.length };
  const journal = await writeJournal(job, { kind: "audit", ...entry });
  return {
    format: 1,
    ...findings,
    context: { tokens: work?.contextTokens ?? null },
    started,
    ended: Date.now(),
    workload: { kind: exec ? "exec" : "full", line: exec?.line, image: exec?.image, without },
    notExercised: work?.notExercised ?? ["Everything."],
    notes,
    outside: await describeOutside(job.home, lab.config.server),
    rules: rules.map(({ id, stops }) => ({ id, stops })),
    versions: { ...lockedVersions(lock), ...work?.versions, ...suppliedVersions(lock.supplies) },
    images: Object.fromEntries(images),
    config: lock.config,
    engine: describeEngine(engine),
    host: await readHost(),
    mounts,
    upMounts,
    origin: {
      host: hostname(),
      user: userName(),
      version: own.version,
      installed: installedVersionOf(job.home, lab.file),
    },
    journal,
  };
}

function droppedRules(typed: string[], rules: Rule[]): string[] {
  const ids = rules.map(({ id }) => id);
  const wanted = typed.flatMap((list) => list.toLowerCase().split(",")).map((id) => id.trim());
  const unknown = wanted.find((id) => id !== "all" && !ids.includes(id));
  if (unknown !== undefined) throw badInput(`There is no rule named "${unknown}".`, suggest(unknown, [...ids, "all"]));
  return ids.filter((id) => wanted.includes(id) || wanted.includes("all"));
}

function lockedVersions(lock: Lock): Record<string, string> {
  const version = (set: SetName, name: RegExp) =>
    packagesOf(lock, set).find((pkg) => name.test(pkg.name))?.version ?? "unknown";
  return {
    verilator: version("conda/sim", /^verilator$/),
    icarus: version("conda/sim", /^iverilog$/),
    ollama: version("conda/ollama", /^ollama$/),
    opencode: version("npm/opencode", /^opencode-/),
  };
}
