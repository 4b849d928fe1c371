import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { AirlabError } from "../../shared/error.ts";
import { taskSchema, withEveryKey } from "../../shared/task/schema.ts";
import type { JudgeJob } from "./job.ts";
import { loadLibrary } from "./libraries.ts";
import { runTool } from "./run/confined.ts";
import { foreignObjects, NeedsHeader } from "./simulators/verilator/foreign.ts";
import { CompilerFailure } from "./simulators/verilator/toolchain.ts";

/** Compiles a library's C as a check would. It throws with the compiler's words if that fails. */
export async function compileLibrary(name: string): Promise<void> {
  const library = loadLibrary(name);
  const scratch = mkdtempSync(join(tmpdir(), "airlab-library-"));
  const task = withEveryKey({
    ...taskSchema.parse({ top: "sim", testbench: ["-"] }),
    folder: "/",
    edit: [],
    finish: undefined,
  });
  const job: JudgeJob = {
    snapshot: { task, files: new Map(), folders: [] },
    libraries: [library],
    scratch,
    idleFolders: [],
    progress() {},
  };
  const header = async (): Promise<string> => {
    const options = [...library.include.map((path) => `-I${path}`), ...library.defines.map((macro) => `-D${macro}`)];
    const command = [
      "verilator",
      "--dpi-hdr-only",
      "--cc",
      "--timing",
      "-Wno-fatal",
      "--prefix",
      "Vsim",
      "--Mdir",
      ".",
    ];
    const result = await runTool([...command, ...options, ...library.files], { cwd: scratch });
    if (result.exitCode !== 0) throw new CompilerFailure(result);
    return readFileSync(join(scratch, "Vsim__Dpi.h"), "utf8");
  };
  try {
    await foreignObjects(job).catch(async (error) =>
      error instanceof NeedsHeader ? foreignObjects(job, await header()) : Promise.reject(error),
    );
  } catch (error) {
    if (!(error instanceof CompilerFailure)) throw error;
    const said = error.message.split("\n").filter((line) => /error/i.test(line));
    throw new AirlabError(
      `The C of the library ${name} does not compile:\n${said.slice(0, 5).join("\n")}`,
      "Correct it, or its `dpi` and `include` in lab.yaml.",
    );
  } finally {
    rmSync(scratch, { recursive: true, force: true });
  }
}
