import type { Token } from "../source/lexer.ts";
import { addTo } from "../source/lists.ts";
import type { Procedure } from "../source/statements.ts";
import { guardsOf, isFailing } from "./guards.ts";
import type { Assignment, Names } from "./names.ts";

const BLANK = /^((\d*'\w?)?0+|"")$/;

/**
 * Variables that stay blank until something fails, with their writes: a flag that only a failed check raises, or a
 * message that is formatted under a condition. Many are never initialised, and their x hides nothing.
 */
export function failureFlags(names: Names, procedures: Procedure[]): Map<string, Assignment[]> {
  const writes = new Map([...names.writes].map(([name, all]) => [name, [...all]]));
  for (const statement of procedures.flatMap(({ statements }) => statements)) {
    const [call, , target] = statement.own;
    if (statement.kind === "simple" && target && /^\$(sformat|swrite)$/.test(call?.text ?? ""))
      addTo(writes, target.text, { statement, name: target.text, value: [], adds: false });
  }
  const clears = ({ value }: Assignment): boolean => value.length === 1 && BLANK.test(value[0]?.text ?? "");
  const raises = ({ statement, value, adds }: Assignment): boolean =>
    !adds &&
    names.dataIn(value).length === 0 &&
    guardsOf(names, statement).some(({ sense }) => value.length === 0 || isFailing(sense));

  const flags = new Map<string, Assignment[]>();
  for (const [name, all] of writes) {
    const raising = all.filter((write) => !clears(write));
    if (names.isOwn(name) && raising.length > 0 && raising.every(raises)) flags.set(name, raising);
  }
  return flags;
}

/** The one variable of a condition that only asks whether it is set, as `failed` and `message[7:0] != ""` do. */
export function askedName(names: Names, condition: Token[]): string | undefined {
  const [name, other] = names.dataIn(condition);
  if (other) return undefined;
  const rest = condition.flatMap(({ text }) => (text === name || /^[()]$/.test(text) ? [] : text)).join("");
  return /^(\[[^\]]*\])?((!==?|>)((\d*'\w?)?0+|"")|===?(\d*'\w?)?1)?$/.test(rest) ? name : undefined;
}
