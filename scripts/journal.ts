import { Command, Option } from "commander";
import { keptReports } from "../src/host/audit/save-report.ts";
import { reportAt, witnessIn } from "../src/host/audit/verify-report.ts";
import { findRunningEngine } from "../src/host/lab/engine/find-engine.ts";
import { holdingJournal } from "../src/host/lab/journal/append.ts";
import { collectEvents, forwardEvents } from "../src/host/lab/journal/collect.ts";
import { describeEntry } from "../src/host/lab/journal/describe.ts";
import { markSeen } from "../src/host/lab/journal/news.ts";
import { readEntries } from "../src/host/lab/journal/segments.ts";
import { ALTERED_REMEDY, verifyJournal } from "../src/host/lab/journal/verify.ts";
import { badInput, Exit } from "../src/shared/error.ts";
import { action } from "./common/action.ts";
import { printableLines } from "./common/output.ts";

export default new Command("journal")
  .description("show the lasting record of starts, stops, network attempts, approvals, installs and audits")
  .option("--verify", "check that no entry was changed or taken out; exit 1 if one was")
  .addOption(
    new Option(
      "--report <path>",
      "verify, and also check that the journal still has the entry that this audit report recorded",
    ).implies({ verify: true }),
  )
  .addOption(
    new Option(
      "--forward",
      "record network attempts as they happen, so that syslog gets them, until no lab is up",
    ).conflicts("verify"),
  )
  .action(
    action<{ verify?: boolean; report?: string; forward?: boolean }>(async ({ job, options }) => {
      const { home } = job;
      if (options.forward) return forwardEvents(job).then(() => ({ json: { entries: [] } }));
      await collectEvents(job, await findRunningEngine(job));
      const given = options.report && (await witnessIn((await reportAt(options.report)) ?? options.report));
      if (options.report && !given)
        throw badInput(`${options.report} carries no head of a journal.`, "Name a newer report.");
      const reports = options.verify ? await keptReports(home) : [];
      const witnesses = [given || []].flat();
      for (const file of reports) witnesses.push(...[(await witnessIn(file).catch(() => undefined)) ?? []].flat());

      const [entries, verified] = await holdingJournal(job, () =>
        Promise.all([readEntries(home), verifyJournal(home, witnesses)]),
      );
      const { ok, problems, head } = verified;
      const trouble = [
        "THE JOURNAL HAS BEEN ALTERED OR DAMAGED:",
        ...problems.map((text) => `  ${text}`),
        ALTERED_REMEDY,
      ];
      const json = { entries, ok, problems, head };
      if (options.verify) {
        const gaps = entries.filter(({ kind }) => kind === "gap").length;
        const whole = `The journal is whole: ${entries.length} entries${head.hash && `, up to entry ${head.seq}, ${head.hash}`}.`;
        const lines = [
          ...(ok ? [whole] : trouble),
          ...(gaps > 0 ? [`In ${gaps} of its entries it says that it may have missed something.`] : []),
        ];
        return { json, text: printableLines(lines.join("\n")), exitCode: ok ? Exit.yes : Exit.no };
      }
      await markSeen(home, entries);
      const lines = [...entries.map(describeEntry), ...(ok ? [] : trouble)];
      return { json, text: printableLines(lines.join("\n")) || "The journal is empty." };
    }),
  );
