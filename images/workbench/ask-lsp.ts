// The audit's step for one of lab.yaml's language servers.
import { messageOf } from "../../src/shared/error.ts";
import { exerciseLanguageServer } from "../../src/workbench/workload/exercise-lsp.ts";

try {
  console.log(await exerciseLanguageServer(process.argv[2] ?? "", process.cwd(), AbortSignal.timeout(540_000)));
} catch (error) {
  console.error(messageOf(error));
  process.exitCode = 1;
}
// A server that did not start leaves the scripted model listening.
process.stdout.write("", () => process.exit());
