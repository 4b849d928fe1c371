import { mkdir, readFile, writeFile } from "node:fs/promises";
import { dirname, join, resolve } from "node:path";
import { badInput } from "../../../shared/error.ts";
import { exists } from "../../../shared/system/files.ts";
import type { Job } from "../../job.ts";
import { runProgram } from "../../system/program.ts";
import { withScratch } from "../../system/scratch.ts";
import { NAMESPACE } from "./ssh-signature.ts";
import { isWithin } from "./trust.ts";

/** Writes a new key to `file` and `file`.pub, and returns its fingerprint. It overwrites nothing. */
export async function generateKey(file: string): Promise<string> {
  for (const target of [file, `${file}.pub`]) {
    if (await exists(target)) throw badInput(`${target} already exists.`, "Use that key, or name another file.");
  }
  await mkdir(dirname(file), { recursive: true });
  const make = ["ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-C", NAMESPACE, "-f", resolve(file)];
  await runProgram(make, { remedy: "Name a file in a folder that you may write." });
  return (await describeKey(file)).split(" ")[1] ?? "";
}

/** Names an unfit key before the long work starts. It asks for no passphrase. */
export async function requireSigningKey(file: string, folder?: string): Promise<void> {
  const remedy = "Give --sign the private key that `airlab keygen` wrote.";
  if (!(await exists(file))) throw badInput(`${file} does not exist.`, remedy);
  if (folder && (await isWithin(file, folder)))
    throw badInput(`${file} lies in the bundle's folder.`, "Move it elsewhere.");
  if (!/\((ED25519|ECDSA|RSA)\)$/.test(await describeKey(file).catch(() => ""))) {
    throw badInput(`ssh-keygen does not take ${file} for an Ed25519, ECDSA or RSA key of yours alone.`, remedy);
  }
}

/** ssh-keygen asks on the terminal for a passphrase, or uses the agent. */
export function sign(job: Job, key: string, message: Buffer, purpose = NAMESPACE): Promise<Buffer> {
  return withScratch(job.home, async (scratch) => {
    const file = join(scratch, "message");
    await writeFile(file, message);
    await runProgram(["ssh-keygen", "-Y", "sign", "-n", purpose, "-f", resolve(key), file], {
      remedy: "Give --sign a private key that only you can read. Signing needs OpenSSH 8.1 or later.",
      signal: job.signal,
    });
    return readFile(`${file}.sig`);
  });
}

async function describeKey(file: string): Promise<string> {
  return (await runProgram(["ssh-keygen", "-l", "-f", resolve(file)], { remedy: "Check the key's file." })).trim();
}
