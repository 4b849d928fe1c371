import type { Command } from "commander";

/** What is typed to reach a command, such as `airlab model add`. */
export const fullName = (command: Command): string =>
  command.parent ? `${fullName(command.parent)} ${command.name()}` : command.name();

/** A command and all below it that its help shows, in that order, without commander's own `help`. */
export function shownCommands(command: Command): Command[] {
  const shown = command.createHelp().visibleCommands(command);
  return [command, ...command.commands.filter((below) => shown.includes(below)).flatMap(shownCommands)];
}
