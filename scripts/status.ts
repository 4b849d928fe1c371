import { Command } from "commander";
import { describeEntry, describeSigner } from "../src/host/lab/journal/describe.ts";
import type { LabStatus } from "../src/host/lab/lab-status.ts";
import { describeLimits } from "../src/host/lab/limits.ts";
import { describeMount, notableMounts } from "../src/host/lab/mounts/mount.ts";
import { exitCodeOfStatus, readStatus, type Status } from "../src/host/lab/status.ts";
import { describeAttempt } from "../src/host/lab/traffic/describe-attempt.ts";
import { openLab } from "../src/host/provision/lab-file/lab-file.ts";
import { printable } from "../src/shared/text/printable.ts";
import { action } from "./common/action.ts";
import { formatChecks, printableLines } from "./common/output.ts";

const SHOWN = 20;

export default new Command("status")
  .description("show whether each lab is up and still isolated, and any network attempts since it started")
  .option(
    "--check",
    "exit 1 if isolation is broken or there was a network attempt, and 3 if one could have gone unseen",
  )
  .action(
    action<{ check?: boolean }>(async ({ job, options }) => {
      const status = await readStatus(job, await openLab(options.lab, undefined, options.workspace), options);
      const text = printableLines(
        [...ofSettings(status), ...ofLabs(status), ...ofJournal(status), ...status.notes].join("\n"),
      );
      return { json: status, text, exitCode: options.check ? exitCodeOfStatus(status) : 0 };
    }),
  );

const indented = (lines: string[]): string[] =>
  [...lines.slice(0, SHOWN), ...(lines.length > SHOWN ? ["--json lists the rest."] : [])].map(
    (line) => `  ${printable(line)}`,
  );

function ofSettings({ lab, lock, built, supplied, installed, policies, waiting }: Status): string[] {
  const { tools, libraries, lsp } = supplied;
  const next = waiting.length > 0 || installed ? "" : ": run `airlab setup`";
  return [
    `Lab file   ${lab} (lock ${lock}; ${built ? "built" : `not built${next}`})`,
    ...(waiting.length > 0 ? ["Waiting    for `airlab approve`:", ...indented(waiting)] : []),
    ...(installed
      ? [
          `Installed  version ${installed.version}${installed.system ? " for all users" : ""}${installed.signature ? `, ${describeSigner(installed.signature.state, installed.signature.key)}` : ""}`,
        ]
      : []),
    `sukimasim  ${supplied.sukimasim}`,
    ...Object.entries({ Tools: tools, Libraries: libraries, LSP: lsp, Policy: policies }).flatMap(([label, names]) =>
      names.length > 0 ? `${label.padEnd(11)}${names.join(", ")}` : [],
    ),
  ];
}

function ofLabs(status: Status): string[] {
  const others = status.labs.filter(({ workspace }) => workspace !== status.workspace);
  return [
    `Engine     ${status.engine ?? "none running"}`,
    ...ofLab(status),
    ...others.flatMap((lab) => ["", ...ofLab(lab)]),
  ];
}

function ofLab({ state, workspace, services, relay, sealed, mounts, limits, attempts }: LabStatus): string[] {
  const head = [
    `Lab        ${state}${workspace ? `, on ${workspace}` : ""}`,
    ...(relay ? [`Relay      to ${relay.url} (${relay.running ? "running" : "stopped: `airlab up` starts it"})`] : []),
  ];
  if (state === "down") return head;
  const broken = sealed.filter(({ ok }) => !ok);
  const states = Object.entries(services).map((entry) => entry.join(" "));
  return [
    ...head,
    `Services   ${states.join(", ") || "unknown"}`,
    ...notableMounts(mounts).map((mount) => `Mount      ${printable(describeMount(mount))}`),
    ...(limits ? describeLimits(limits) : []).map((limit) => `Limit      ${limit}`),
    `Seal       ${sealed.length === 0 ? "unknown" : broken.length === 0 ? "holds" : `BROKEN\n${formatChecks(broken)}`}`,
    `Attempts   ${attempts === null ? "unknown" : attempts.length || "none"}`,
    ...indented((attempts ?? []).map(describeAttempt)),
  ];
}

function ofJournal({ earlier, gaps }: Status): string[] {
  return [
    ...(earlier.length > 0
      ? [`Earlier    ${earlier.length}, in the journal`, ...indented(earlier.map(describeEntry))]
      : []),
    ...(gaps > 0 ? ["Journal    may have missed something: see `airlab journal`"] : []),
  ];
}
