import { Command, type CommanderError } from "commander";
import manifest from "../package.json" with { type: "json" };
import { Exit } from "../src/shared/error.ts";
import { guideTo } from "./common/guides.ts";

/** The commands under each heading of the help, in its order. */
const GROUPS: Record<string, Record<string, () => Promise<{ default: Command }>>> = {
  "Commands for building a lab:": {
    setup: () => import("./setup.ts"),
    init: () => import("./init.ts"),
    lock: () => import("./lock.ts"),
    fetch: () => import("./fetch.ts"),
    build: () => import("./build.ts"),
    model: () => import("./model.ts"),
  },
  "Commands for working in the lab:": {
    up: () => import("./up.ts"),
    down: () => import("./down.ts"),
    status: () => import("./status.ts"),
    doctor: () => import("./doctor.ts"),
    approve: () => import("./approve.ts"),
    code: () => import("./code.ts"),
    web: () => import("./web.ts"),
    shell: () => import("./shell.ts"),
    exec: () => import("./exec.ts"),
    lookup: () => import("./lookup.ts"),
    env: () => import("./env.ts"),
    relay: () => import("./relay.ts"),
  },
  "Commands for checking and repairing designs:": {
    task: () => import("./task.ts"),
    check: () => import("./check.ts"),
    regress: () => import("./regress.ts"),
    solve: () => import("./solve.ts"),
    eval: () => import("./eval.ts"),
  },
  "Commands for auditing:": {
    audit: () => import("./audit.ts"),
    watch: () => import("./watch.ts"),
    journal: () => import("./journal.ts"),
  },
  "Commands for carrying a lab offline:": {
    keygen: () => import("./keygen.ts"),
    bundle: () => import("./bundle.ts"),
    verify: () => import("./verify.ts"),
    install: () => import("./install.ts"),
    rollback: () => import("./rollback.ts"),
    prune: () => import("./prune.ts"),
    uninstall: () => import("./uninstall.ts"),
    export: () => import("./export.ts"),
  },
  "Commands for help with typing:": {
    completion: () => import("./completion.ts"),
  },
};

/** The command line. If `named` is a command that needs no other, it has that one alone, and so starts sooner. */
export async function loadProgram(named = ""): Promise<Command> {
  const isAlone = named !== "completion" && Object.values(GROUPS).some((group) => Object.hasOwn(group, named));
  const program = new Command("airlab")
    .description(manifest.description)
    .version(manifest.version, undefined, "print airlab's version")
    .option("--lab <file>", "the lab's settings file (default: lab.yaml here, else the installed or built-in one)")
    .option("--workspace <dir>", "the project folder that the lab can read and write (default: here)")
    .option("--json", "print one JSON document, with progress on standard error");
  for (const [heading, group] of Object.entries(GROUPS)) {
    program.commandsGroup(heading);
    for (const [name, load] of Object.entries(group))
      if (!isAlone || name === named) program.addCommand((await load()).default);
  }
  program.helpCommand("help [command]", "show the help for a command");
  if (!isAlone) program.addCommand((await import("./slurm-job.ts")).default, { hidden: true });
  program.addHelpText("afterAll", ({ command }) => {
    if (command === program) return "\nAdd --help to a command to see its options and an example.";
    const guide = guideTo(command);
    return guide ? `\nExample:\n  ${guide.example}` : "";
  });
  configure(program);
  return program;
}

function configure(command: Command): void {
  command.configureHelp({ showGlobalOptions: true }).showHelpAfterError("Add --help to see the usage.");
  command.exitOverride((error: CommanderError) => process.exit(error.exitCode === 0 ? Exit.yes : Exit.badInput));
  command.commands.forEach(configure);
}
