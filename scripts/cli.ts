import { Command, type CommanderError } from "commander";
import manifest from "../package.json" with { type: "json" };
import { Exit } from "../src/shared/error.ts";
import approve from "./approve.ts";
import audit from "./audit.ts";
import build from "./build.ts";
import bundle from "./bundle.ts";
import check from "./check.ts";
import code from "./code.ts";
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

/** In the order of the help, one a line. */
const commands = [
  // Building
  setup,
  init,
  lock,
  fetch,
  build,
  model,
  // Running
  up,
  down,
  status,
  doctor,
  approve,
  code,
  web,
  shell,
  exec,
  lookup,
  env,
  relay,
  // Tasks
  task,
  check,
  regress,
  solve,
  evaluate,
  // Auditing
  audit,
  watch,
  journal,
  // Carrying
  keygen,
  bundle,
  verify,
  install,
  rollback,
  prune,
  uninstall,
  exportImages,
];

const program = new Command("airlab")
  .description(manifest.description)
  .version(manifest.version)
  .option("--lab <file>", "the lab (default: lab.yaml here, else the installed or built-in one)")
  .option("--workspace <dir>", "the folder that the workbench sees (default: here)")
  .option("--json", "print one JSON document, with progress on standard error");
for (const command of commands) program.addCommand(command);
program.addCommand(slurmJob, { hidden: true });

function configure(command: Command): void {
  command.configureHelp({ showGlobalOptions: true }).showHelpAfterError("Add --help to see the usage.");
  command.exitOverride((error: CommanderError) => process.exit(error.exitCode === 0 ? Exit.yes : Exit.badInput));
  command.commands.forEach(configure);
}
configure(program);
await program.parseAsync();
