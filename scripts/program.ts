import { Command, type CommanderError } from "commander";
import manifest from "../package.json" with { type: "json" };
import { Exit } from "../src/shared/error.ts";
import approve from "./approve.ts";
import audit from "./audit.ts";
import build from "./build.ts";
import bundle from "./bundle.ts";
import check from "./check.ts";
import code from "./code.ts";
import { guideTo } from "./common/guides.ts";
import completion from "./completion.ts";
import doctor from "./doctor.ts";
import down from "./down.ts";
import env from "./env.ts";
import evaluate from "./eval.ts";
import exec from "./exec.ts";
import exportImages from "./export.ts";
import fetch from "./fetch.ts";
import init from "./init.ts";
import install from "./install.ts";
import journal from "./journal.ts";
import keygen from "./keygen.ts";
import lock from "./lock.ts";
import lookup from "./lookup.ts";
import model from "./model.ts";
import prune from "./prune.ts";
import regress from "./regress.ts";
import relay from "./relay.ts";
import rollback from "./rollback.ts";
import setup from "./setup.ts";
import shell from "./shell.ts";
import slurmJob from "./slurm-job.ts";
import solve from "./solve.ts";
import status from "./status.ts";
import task from "./task.ts";
import uninstall from "./uninstall.ts";
import up from "./up.ts";
import verify from "./verify.ts";
import watch from "./watch.ts";
import web from "./web.ts";

/** The commands under each heading of the help, in its order. */
const GROUPS: Record<string, Command[]> = {
  "Commands for building a lab:": [setup, init, lock, fetch, build, model],
  "Commands for working in the lab:": [up, down, status, doctor, approve, code, web, shell, exec, lookup, env, relay],
  "Commands for checking and repairing designs:": [task, check, regress, solve, evaluate],
  "Commands for auditing:": [audit, watch, journal],
  "Commands for carrying a lab offline:": [keygen, bundle, verify, install, rollback, prune, uninstall, exportImages],
  "Commands for help with typing:": [completion],
};

/** The whole command line. Nothing runs until it is asked to parse. */
export const program: Command = new Command("airlab")
  .description(manifest.description)
  .version(manifest.version, undefined, "print airlab's version")
  .option("--lab <file>", "the lab's settings file (default: lab.yaml here, else the installed or built-in one)")
  .option("--workspace <dir>", "the project folder that the lab can read and write (default: here)")
  .option("--json", "print one JSON document, with progress on standard error");
for (const [heading, commands] of Object.entries(GROUPS)) {
  program.commandsGroup(heading);
  for (const command of commands) program.addCommand(command);
}
program.helpCommand("help [command]", "show the help for a command");
program.addCommand(slurmJob, { hidden: true });
program.addHelpText("afterAll", ({ command }) => {
  if (command === program) return "\nAdd --help to a command to see its options and an example.";
  const guide = guideTo(command);
  return guide ? `\nExample:\n  ${guide.example}` : "";
});

function configure(command: Command): void {
  command.configureHelp({ showGlobalOptions: true }).showHelpAfterError("Add --help to see the usage.");
  command.exitOverride((error: CommanderError) => process.exit(error.exitCode === 0 ? Exit.yes : Exit.badInput));
  command.commands.forEach(configure);
}
configure(program);
