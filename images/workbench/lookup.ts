// `airlab lookup`, inside the workbench. It prints one JSON value a line: progress, and then the result or an error.
import { AirlabError, messageOf } from "../../src/shared/error.ts";
import { lookUp } from "../../src/workbench/lookup/lookup.ts";

const reply = (line: object): void => console.log(JSON.stringify(line));
// An engine cannot signal this, so the host holds its input open for as long as it wants the answer.
const gone = new AbortController();
process.stdin.on("end", () => gone.abort()).resume();
try {
  const request = JSON.parse(process.argv[2] ?? "");
  reply({
    result: await lookUp(process.cwd(), request, { progress: (progress) => reply({ progress }), signal: gone.signal }),
  });
} catch (thrown) {
  const { message, remedy, exitCode } =
    thrown instanceof AirlabError ? thrown : new AirlabError(messageOf(thrown), "Check the free space in AIRLAB_HOME.");
  reply({ error: { message, remedy, exitCode } });
}
process.stdin.destroy();
