import { FULL_DISK_REMEDY } from "../../src/host/system/space.ts";
import { AirlabError, messageOf } from "../../src/shared/error.ts";
import { errorCode } from "../../src/shared/system/files.ts";

/** Gives any failure a remedy. A full disk is named as such, whichever program met it. */
export function explain(error: unknown): AirlabError {
  const message = messageOf(error);
  if (/ENOSPC|EDQUOT|no space left on device|disk quota exceeded|database or disk is full/i.test(message)) {
    return new AirlabError(`The disk is full. ${message}`, FULL_DISK_REMEDY);
  }
  if (error instanceof AirlabError) return error;
  if (["EACCES", "EPERM", "EROFS", "ENOTDIR", "EEXIST"].includes(errorCode(error) ?? "")) {
    return new AirlabError(message, "Check that this path, and AIRLAB_HOME, are folders that you may write.");
  }
  if (["ECONNRESET", "ECONNREFUSED", "EPIPE"].includes(errorCode(error) ?? "")) {
    return new AirlabError(
      `The engine stopped answering: ${message}`,
      "Run this again. A private engine restarts by itself.",
    );
  }
  return new AirlabError(message, "Run `airlab doctor`. AIRLAB_DEBUG=1 shows where this happened.");
}
