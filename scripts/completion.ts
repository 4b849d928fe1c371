import { Argument, Command } from "commander";
import type { CommonOptions } from "./common/action.ts";
import { bashScript } from "./completion/bash.ts";
import { fishScript } from "./completion/fish.ts";
import { type CompletionTable, tableOf } from "./completion/table.ts";
import { zshScript } from "./completion/zsh.ts";

const SCRIPTS = { bash: bashScript, zsh: zshScript, fish: fishScript } satisfies Record<
  string,
  (table: CompletionTable) => string
>;

export default new Command("completion")
  .description("print a script that lets your shell complete airlab's commands and flags with Tab")
  .addArgument(new Argument("<shell>", "the shell that will read the script").choices(Object.keys(SCRIPTS)))
  // Not through action(), which makes AIRLAB_HOME: a shell's start-up file may run this for any account.
  .action(function (this: Command, shell: keyof typeof SCRIPTS): void {
    const script = SCRIPTS[shell](tableOf(this.parent ?? this));
    const { json } = this.optsWithGlobals<CommonOptions>();
    console.log(json ? JSON.stringify({ shell, script }, null, 2) : script.trimEnd());
  });
