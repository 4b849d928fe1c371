import { type Diagnostic, finding } from "../../../shared/check/result.ts";
import type { Token } from "../source/lexer.ts";
import { type LineOrigin, originOf, placeOf, type Unit } from "../source/unit.ts";
import { UNLESS_OWN } from "./restricted.ts";

/** The system tasks that an editable file may call. Those that print, dump or end the run are watched instead. */
const ALLOWED = new RegExp(
  `^\\$(${[
    "f?(display|write|strobe|monitor)[bho]?|monitoro(n|ff)|fflush|timeformat|printtimescale|dump\\w+",
    "info|warning|error|fatal|finish(_and_return)?|stop|exit",
    "sformatf?|psprintf|swrite[bho]?|sscanf|readmem[bh]|(test|value)\\$plusargs|s?time|realtime|root|unit",
    "bits|typename|isunbounded|(unpacked_)?dimensions|left|right|low|high|increment|size|cast|(un)?signed",
    "rtoi|itor|bitsto(short)?real|(short)?realtobits|clog2|ln|log10|exp|sqrt|pow|floor|ceil|hypot|a?(sin|cos|tan)h?|atan2",
    "countbits|countones|onehot0?|isunknown|sampled|(past|rose|fell|stable|changed)(_gclk)?|inferred_(clock|disable)",
    "random|urandom|urandom_range|dist_\\w+",
    "setup|hold|setuphold|recovery|removal|recrem|skew|timeskew|fullskew|period|width|nochange",
  ].join("|")})$`,
);
const FILES = /^\$(fopen|fclose|fgetc|fgets|fread|fscanf|feof|ferror|fseek|ftell|rewind|ungetc)$/;
const DIRECTIVES = /^`(timescale|default_nettype|resetall|celldefine|endcelldefine)$/;
const UVM_SWITCHES =
  /^(set_(report_)?(severity|id)\w*|set_report_\w*(action|override|file)\w*|reset_(severity_counts|quit_count|report_handler)|uvm_(default_)?report_(server|catcher|handler|cb)|get_report_(server|handler)|report_summarize|uvm_hdl_\w+|m_rh)$/;

interface Spot {
  token: Token;
  origin: LineOrigin;
  /** The text of the token that many places on. */
  next(offset: number): string;
  previous?: Token;
}

const RULES: { code: string; why: string; breaks(spot: Spot): boolean }[] = [
  {
    code: "forbidden-assert-control",
    why: "it can switch off assertions",
    breaks: ({ token }) => token.text.startsWith("$assert"),
  },
  {
    code: "forbidden-call",
    why: "it can act outside the simulation",
    breaks: ({ token, origin }) =>
      (token.kind === "system" &&
        !ALLOWED.test(token.text) &&
        !(origin.role === "testbench" && FILES.test(token.text))) ||
      token.text.startsWith("\\$"),
  },
  {
    code: "forbidden-call",
    why: "it can run foreign code",
    breaks: ({ token, next }) => /^(import|export)$/.test(token.text) && next(1).startsWith('"'),
  },
  {
    code: "forbidden-call",
    why: "it can steer the testbench's processes or random numbers",
    breaks: ({ token, origin, next }) =>
      origin.role !== "testbench" &&
      (/^(srandom|set_randstate)$/.test(token.text) ||
        (token.text === "process" && next(1) === "::") ||
        (/^\$u?random$/.test(token.text) && next(1) === "(" && next(2) !== ")")),
  },
  {
    code: "forbidden-call",
    why: "it can hide UVM's errors",
    breaks: ({ token }) => UVM_SWITCHES.test(token.text),
  },
  {
    code: "forbidden-reach",
    why: "it can change the testbench",
    breaks: ({ token, origin, next }) =>
      origin.role !== "testbench" &&
      (/^(force|release|config|alias)$/.test(token.text) ||
        (token.text === "bind" && origin.role === "design") ||
        (token.text === "disable" && next(2) === ".")),
  },
  {
    code: "forbidden-finish",
    why: "its end can end the run",
    breaks: ({ token, origin }) => token.text === "program" && origin.role !== "testbench",
  },
  {
    code: "forbidden-directive",
    why: "it can change how other files are compiled",
    breaks: ({ token }) => token.kind === "directive" && !DIRECTIVES.test(token.text),
  },
  {
    code: "forbidden-syntax",
    why: "simulators do not agree on where it ends",
    breaks: ({ token, previous }) =>
      token.text === '"' || (token.kind === "word" && previous?.kind === "number" && previous.end === token.start),
  },
];

/** Finds what an editable file may not contain, in the text that will be compiled. */
export function forbiddenText(unit: Unit): Diagnostic[] {
  return unit.parts.flatMap((part) =>
    part.tokens.flatMap((token, at) => {
      const origin = originOf(part, token);
      if (!origin.editable) return [];
      const next = (offset: number): string => part.tokens[at + offset]?.text ?? "";
      const rule = RULES.find(({ breaks }) => breaks({ token, origin, next, previous: part.tokens[at - 1] }));
      if (!rule) return [];
      const message = `An editable file may not use ${token.text.slice(0, 40)} here: ${rule.why}.`;
      return [finding(rule.code, message, { ...placeOf(unit, part, token), hint: `Remove it. ${UNLESS_OWN}` })];
    }),
  );
}
