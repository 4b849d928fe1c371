import { createHash } from "node:crypto";
import {
  closeSync,
  existsSync,
  fstatSync,
  mkdirSync,
  openSync,
  readFileSync,
  renameSync,
  rmSync,
  writeFileSync,
} from "node:fs";
import { createRequire } from "node:module";
import { dirname } from "node:path";
import { fileURLToPath } from "node:url";
import { Script } from "node:vm";

const DIGEST_BYTES = 32;

/**
 * Runs a program that scripts/dev/compile.js has wrapped in a function. V8's code for it is kept in `cache`, whose
 * folder is made only if the one above exists. Compiling takes longer than all else in a quick command, and the host's
 * Node may be one that has no such cache of its own.
 */
export function runCompiled(program: URL, cache?: string): void {
  const filename = fileURLToPath(program);
  const source = readFileSync(filename, "utf8");
  // V8 checks little more than the source's length. The first line has the hash of the rest.
  const stamp = `${source.slice(0, source.indexOf("\n"))} ${process.version}`;
  const digestOf = (code: Buffer): Buffer => createHash("sha256").update(stamp).update(code).digest();

  const kept = cache ? readOwn(cache) : undefined;
  const code = kept?.subarray(DIGEST_BYTES);
  const cachedData = code && kept?.subarray(0, DIGEST_BYTES).equals(digestOf(code)) ? code : undefined;
  const script = new Script(source, { filename, cachedData });
  if (cache && script.cachedDataRejected !== false) {
    // By then it has the functions that were used, and not only the outermost.
    process.once("exit", () => {
      const made = script.createCachedData();
      keep(cache, Buffer.concat([digestOf(made), made]));
    });
  }
  script.runInThisContext()(createRequire(program), program.href, filename, dirname(filename));
}

/** It is code, so it counts only if nobody else could have written it. */
function readOwn(file: string): Buffer | undefined {
  try {
    const descriptor = openSync(file, "r");
    const { uid, mode } = fstatSync(descriptor);
    const content = uid === process.getuid?.() && (mode & 0o022) === 0 ? readFileSync(descriptor) : undefined;
    closeSync(descriptor);
    return content;
  } catch {
    return undefined;
  }
}

function keep(file: string, content: Buffer): void {
  const draft = `${file}.${process.pid}`;
  try {
    if (!existsSync(dirname(file))) mkdirSync(dirname(file), 0o700);
    writeFileSync(draft, content, { mode: 0o600, flag: "wx" });
    renameSync(draft, file);
  } catch {
    // The disk may be full or read-only, and the next run is then only slower.
    if (existsSync(draft)) rmSync(draft);
  }
}
