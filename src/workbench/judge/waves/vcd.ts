import { createReadStream } from "node:fs";

export interface Signal {
  /** With its scopes, as in tb.dut.count. */
  path: string;
  /** Signals that are one net share an id. */
  id: string;
}

export interface Header {
  /** The length of one unit of time, as in 1ps. */
  timescale: string;
  signals: Signal[];
}

export interface VcdReader {
  header(header: Header): void;
  /** Returns false to stop reading. */
  time(time: number): boolean;
  /** `value` is bits, or "r" and a real number. */
  change(id: string, value: string): void;
}

/** Streams a value change dump, which can be far larger than memory. */
export async function readVcd(file: string, reader: VcdReader): Promise<void> {
  const header: Header = { timescale: "1s", signals: [] };
  const scopes: string[] = [];
  let isBody = false;
  let command: string[] = [];
  let vector: string | undefined;

  const declare = ([keyword, ...words]: string[]): void => {
    if (keyword === "$timescale") header.timescale = words.join("");
    if (keyword === "$scope") scopes.push(words[1] ?? "");
    if (keyword === "$upscope") scopes.pop();
    if (keyword === "$var" && words[0] !== "parameter") {
      const [, , id = "", ...name] = words;
      header.signals.push({ id, path: [...scopes, name.join("").replace(/\[-?\d+:-?\d+\]$/, "")].join(".") });
    }
    if (keyword === "$enddefinitions") {
      isBody = true;
      reader.header(header);
    }
  };

  let rest = "";
  for await (const chunk of withLastBreak(file)) {
    const words = (rest + chunk).split(/\s+/);
    rest = words.pop() ?? "";
    for (const word of words) {
      if (!word) continue;
      if (vector !== undefined) {
        reader.change(word, vector);
        vector = undefined;
      } else if (!isBody || command.length > 0 || word === "$comment") {
        if (word !== "$end") command.push(word);
        else {
          declare(command);
          command = [];
        }
      } else if (word[0] === "#") {
        if (!reader.time(Number(word.slice(1)))) return;
      } else if (/^[brs]/i.test(word)) vector = word.replace(/^b/i, "").toLowerCase();
      else if (word[0] !== "$") reader.change(word.slice(1), word.charAt(0).toLowerCase());
    }
  }
}

async function* withLastBreak(file: string): AsyncGenerator<string> {
  yield* createReadStream(file, "utf8");
  yield "\n";
}
