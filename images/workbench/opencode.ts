// `opencode` in the workbench: starts the real one under the offline policy.
import { AirlabError, Exit, messageOf } from "../../src/shared/error.ts";
import { IMAGE } from "../../src/shared/policy/image.ts";
import { become } from "../../src/workbench/agent/opencode/become.ts";
import { prepareLaunch } from "../../src/workbench/agent/opencode/launch.ts";

const args = process.argv.slice(2);
try {
  become(IMAGE.opencode, args, await prepareLaunch(args, process.env));
} catch (error) {
  const known = error instanceof AirlabError ? error : undefined;
  console.error(known ? `${known.message}\n${known.remedy}` : `OpenCode cannot start: ${messageOf(error)}`);
  process.exitCode = known?.exitCode ?? Exit.couldNotRun;
}
