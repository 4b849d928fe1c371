import { compilePattern } from "../../../shared/task/pattern.ts";
import type { TaskSnapshot } from "../../../shared/task/snapshot.ts";
import { withoutColours } from "../../../shared/text/printable.ts";
import { failureIn, MAY_BE_FAILURE, type PrintVoice } from "../bench/failure-words.ts";
import type { Listening } from "../run/transcript.ts";

/** No mark goes round what C prints, so a line is known by the words of its string. Undefined if C has no such string. */
export function foreignReader({ task, files }: TaskSnapshot): Listening["foreignReportIn"] {
  const excuses = task.excuse.map(compilePattern);
  const strings = task.dpi.flatMap((file) =>
    `${files.get(file)}`.split("\n").flatMap((source, at) =>
      [...source.matchAll(/\/\/.*|^\s*#\s*include.*|"((?:[^"\\]|\\.)*)"/g)].flatMap(([, format = ""]) => {
        const pieces = format.split(/%[-+ #\d.*]*[a-z]{1,3}|\\(?:\d+\[[\d;]*m|.)/i).map((piece) => piece.trim());
        const voice: PrintVoice = {
          format: format.toLowerCase(),
          choices: "",
          when: "perhaps",
          signals: [],
          counts: [],
        };
        return MAY_BE_FAILURE.test(format) ? { place: { file, line: at + 1 }, pieces, voice } : [];
      }),
    ),
  );
  if (strings.length === 0) return undefined;
  return (line) => {
    const text = withoutColours(line.slice(0, 4000));
    const source = strings.find(
      ({ pieces, voice }) => pieces.every((piece) => text.includes(piece)) && failureIn(text, [voice]),
    );
    return (
      source && {
        speaker: -1,
        place: source.place,
        text: text.trim().slice(0, 500),
        isExcused: excuses.some((each) => each.test(text)),
      }
    );
  };
}
