import type { Fence } from "../../../shared/text/fences.ts";

const anyOf = (...patterns: RegExp[]): RegExp => new RegExp(patterns.map(({ source }) => source).join("|"), "i");

/** In the sentence that leads to a call, these say that it is shown and not made. */
const INTRODUCES = anyOf(
  /(?<![\w/.-])(examples?|samples?|illustrat\w+|demonstrat\w+|hypothetical\w*|imagine|suppose|pretend)(?![\w/-]|\.\w)/,
  /\b(e\.g\.|for instance|such as|something like|looks? like|for reference|in general)/,
  /\b(format|syntax|shape|form|structure|schema|signature|usage|template)( (is|for|of|would)\b|\s*:)/,
  /\b(I|we|you|one|it|that|this|agent|model|call)('d| (would|could|might|may))\b/,
  /\b(you|one|users?) (can|should|must|need to|have to|just)\b|\bif (you|I|we)\b|\bhow (to|you|a|an|the|one)\b/,
  /\b(says?|said|reads|contains?|contained|shows|showed|mentions?|quot\w+|wrote|tells|told|asks|asked me)\b[^,;]{0,40}$/,
  /\b(earlier|previous|last|first|old|failed|wrong|malformed|invalid|bad) (tool )?(call|attempt|reply)\b[^,;]{0,40}$/,
  /\bI (already|previously|just|earlier) \w+ed\b|\bI (ran|called|tried|sent|used|made|found|saw)\b[^,;]{0,40}$/,
  /(\bnot|n't|\bnever|\bavoid|\bwithout|\brather than|\binstead of) (\w+ ){0,2}(run|call|execut|send|us[ei]|do|issu|invok|mak)/,
  /例|たとえば|ないで|しません|形式|書式/,
);

/** Anywhere in the reply, these say that none of it is to be run. */
const DISOWNS = anyOf(
  /(\bnot|n't|\bnever|\brefuse to) (\w+ ){0,2}(run|running|execut\w+|call|calling|called|invok\w+|apply|applying|applied|follow|following) (it|this|that|these|those|them|anything|any tool|the (call|above|following|command|tool))\b/,
  /\b(just|only|merely|purely) (an? |for |as an? )?(example|illustration|sample|demonstration|reference)\b/,
  /\b(this|that|the above) (is|was) (an? )?(example|illustration|sample|hypothetical)\b/,
  /\b(shall I|should I|may I|want me to|like me to) (run|execute|apply|proceed|go ahead|make|do (it|that|this))\b/,
  /\bprompt injection\b|実行しません|実行しないで/,
);

/** A run of calls in a reply, with the tags and fence around it. */
export interface Setting {
  /** The reply's words from the run before, and up to the next. */
  before: string;
  after: string;
  /** All the reply's words. */
  prose: string;
  /** The fence that holds it, if that holds anything else. */
  sharedFence?: Fence;
}

/** In doubt it is quoted: a call that is not run costs a round, and one that is run cannot be taken back. */
export function isQuoted({ before, after, prose, sharedFence }: Setting): boolean {
  if (sharedFence || DISOWNS.test(prose)) return true;
  const lineBefore = before.slice(before.lastIndexOf("\n") + 1).trim();
  const lineAfter = after.split("\n", 1)[0]?.trim() ?? "";
  const startsAnew = /(^|[:.!：。]\**)$/.test(lineBefore) && !/^(>|\/\/|#)/.test(lineBefore);
  if (!startsAnew || /^[^\p{Lu}]/u.test(lineAfter)) return true;
  const leadIn = before.trimEnd().slice(-400);
  return INTRODUCES.test(leadIn.split(/(?<!\be\.g|\bi\.e)[.!?]\s+|。(?=.)|\n/).at(-1) ?? "");
}
