import { recognise } from "./licence-text.ts";

/** What is known of an entry's licence. */
export interface Licence {
  /** As CycloneDX writes them. */
  choices: ({ expression: string } | { license: { id: string } | { name: string } })[];
  /** Where it was read. */
  source?: string;
  /** Why it has no name, or only for a part. */
  unknown?: string;
}

export interface LicenceText {
  /** Where a reader finds it. */
  place: string;
  text: string;
}

const SPDX_EXPRESSION = /^\(?[\w.+-]+\)?( (AND|OR|WITH) \(?[\w.+-]+\)?)*$/;
const named = (name: string) => ({ license: { name } });

export function unstated(why: string): Licence {
  return { choices: [named("NOASSERTION")], unknown: why };
}

/** From a field that ought to hold an SPDX expression. */
export function declared(licence: string | undefined, source: string): Licence {
  if (!licence?.trim() || licence === "NOASSERTION") return unstated(`No licence is stated in ${source}.`);
  return { choices: [SPDX_EXPRESSION.test(licence) ? { expression: licence } : named(licence)], source };
}

/** From a source that has names of its own, as Debian and model cards have. */
export function listed(names: string[], source: string): Licence {
  return { choices: names.map(named), source };
}

/** Names each standard licence in the texts, and points to each text that says anything else. */
export function fromTexts(texts: LicenceText[]): Licence {
  const read = texts.map(({ place, text }) => ({ place, ...recognise(text) }));
  const ids = [...new Set(read.flatMap((each) => each.ids))].sort();
  const unread = read.filter(({ isWhole }) => !isWhole).map(({ place }) => place);
  return {
    choices: [...ids.map((id) => ({ license: { id } })), ...unread.map((place) => named(`See ${place}`))],
    source: read.map(({ place }) => place).join(", "),
    ...(unread.length > 0 && {
      unknown: "Some of its text is not a standard licence that airlab knows word for word.",
    }),
  };
}
