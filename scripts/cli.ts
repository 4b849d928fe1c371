// dist/cli.mjs, which starts main.ts.
import { join } from "node:path";
import { findHome } from "../src/host/home.ts";
import { runCompiled } from "../src/shared/system/run-compiled.ts";
import { namedCommand } from "./common/named-command.ts";

/** Those that an editor or a script may call again and again. */
const QUICK = ["check", "exec", "lookup", "status"];

const command = namedCommand(process.argv.slice(2)) ?? "";
runCompiled(
  new URL("main.js", import.meta.url),
  QUICK.includes(command) ? join(findHome().compiled, command) : undefined,
);
