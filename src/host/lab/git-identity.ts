import { printable } from "../../shared/text/printable.ts";
import { tryCommand } from "../system/try-command.ts";

/** It is the lab's system configuration, so a name in the repository, or in the lab's home, still wins. */
const SET_UP =
  'export GIT_CONFIG_SYSTEM=/tmp/.gitconfig; printf %s "$1" > /tmp/.gitconfig.$$ && mv /tmp/.gitconfig.$$ /tmp/.gitconfig; shift; exec "$@"';

/** What goes before a command, so that it commits under the user's name and address. No other setting of Git goes into the lab. */
export async function gitIdentity(): Promise<string[]> {
  const { stdout } = await tryCommand({
    stdio: ["ignore", "pipe", "pipe"],
  })`git config --global --includes --null --get-regexp ${"^user[.](name|email)$"}`;
  const lines = [...stdout.matchAll(/user\.(name|email)\n([^\0]*)\0/g)].map(
    ([, key, value = ""]) => `${key} = ${JSON.stringify(printable(value))}\n`,
  );
  return lines.length > 0 ? ["sh", "-c", SET_UP, "airlab", `[user]\n${lines.join("")}`] : [];
}
