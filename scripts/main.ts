import { config } from "zod";
import { namedCommand } from "./common/named-command.ts";
import { loadProgram } from "./program.ts";

// Most schemas are used once, and compiling one takes longer than that.
config({ jitless: true });

void loadProgram(namedCommand(process.argv.slice(2))).then((program) => program.parseAsync());
