// Starts judge/main.ts. For the host's checks, its compiled code is kept beside the objects, and is as safe as they are.
import { join } from "node:path";
import { runCompiled } from "../../src/shared/system/run-compiled.ts";
import { cacheRoot } from "../../src/workbench/judge/simulators/cache.ts";

const cache = process.argv[2] === "--serve" ? join(cacheRoot(), "judge") : undefined;
runCompiled(new URL("judge-main.js", import.meta.url), cache);
