import { Command } from "commander";
import { readStatus, type Status } from "../src/host/lab/status.ts";
import { describeAttempt } from "../src/host/lab/traffic/describe-attempt.ts";
import { action } from "./common/action.ts";
import { formatChecks, printableLines } from "./common/output.ts";

const SHOWN = 20;

export default new Command("status").description("the lab's state, its seal, and any attempts since it came up").action(
  action(async ({ job, lab }) => {
    const status = await readStatus(job, await lab());
    return { json: status, text: printableLines(lines(status).join("\n")) };
  }),
);

function lines(status: Status): string[] {
  const { lab, lock, built, engine, state, workspace, services, relay, sealed, attempts, notes } = status;
  const { tools, libraries, lsp } = status.supplied;
  const head = [
    `Lab file   ${lab} (lock ${lock}; ${built ? "built" : "not built: run `airlab setup`"})`,
    `sukimasim  ${status.supplied.sukimasim}`,
    ...Object.entries({ Tools: tools, Libraries: libraries, LSP: lsp }).flatMap(([label, names]) =>
      names.length > 0 ? `${label.padEnd(11)}${names.join(", ")}` : [],
    ),
    `Engine     ${engine ?? "none running"}`,
    `Lab        ${state}${workspace ? `, on ${workspace}` : ""}`,
    ...(relay ? [`Relay      to ${relay.url} (${relay.running ? "running" : "stopped: `airlab up` starts it"})`] : []),
  ];
  if (state === "down") return head;
  const broken = sealed.filter(({ ok }) => !ok);
  return [
    ...head,
    `Services   ${Object.entries(services)
      .map((entry) => entry.join(" "))
      .join(", ")}`,
    `Seal       ${broken.length === 0 ? "holds" : `BROKEN\n${formatChecks(broken)}`}`,
    `Attempts   ${attempts === null ? "unknown" : attempts.length || "none"}`,
    ...(attempts ?? []).slice(0, SHOWN).map((attempt) => `  ${describeAttempt(attempt)}`),
    ...(attempts && attempts.length > SHOWN ? ["  --json lists the rest."] : []),
    ...notes,
  ];
}
