import { execFileSync } from "node:child_process";
import { ASK_FUSESOC, type CoreReader, coreAnswer } from "../../shared/task/cores.ts";

/** Asks the FuseSoC of this workbench. */
export const askLocalFusesoc: CoreReader = async (question) => {
  const [program = "", ...args] = ASK_FUSESOC;
  return coreAnswer.parse(
    JSON.parse(execFileSync(program, args, { input: JSON.stringify(question), encoding: "utf8", maxBuffer: 2 ** 26 })),
  );
};
