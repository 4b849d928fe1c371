import { Markup, markup } from "./markup.ts";

const STYLE = new Markup(`
:root { --ink: #1b2229; --soft: #56616c; --line: #d8dde2; --yes: #146c36; --no: #b3261e; --doubt: #855b00; }
* { box-sizing: border-box; print-color-adjust: exact; }
body { font: 15px/1.5 system-ui, sans-serif; color: var(--ink); background: #fff; max-width: 66rem;
  margin: 0 auto; padding: 2rem 1.25rem; overflow-wrap: anywhere; }
h1 { font-size: 1.5rem; margin: 0; }
h2 { font-size: 1.15rem; margin: 2.25rem 0 .6rem; border-bottom: 2px solid var(--ink); break-after: avoid; }
h3 { font-size: 1rem; margin: 1.25rem 0 .25rem; break-after: avoid; }
p, ul { margin: .35rem 0; }
code { font: .85em ui-monospace, monospace; }
small, .soft { color: var(--soft); }
small { display: block; }
a { color: inherit; }
.yes, .air-gapped { --tone: var(--yes); }
.no, .leaking, .connected { --tone: var(--no); }
.not-shown, .inconclusive { --tone: var(--doubt); }
.cards { display: grid; gap: .75rem; margin-top: .75rem; grid-template-columns: repeat(auto-fit, minmax(9.5rem, 1fr)); }
.card { border: 1px solid var(--line); border-left: 5px solid var(--tone, var(--soft)); padding: .6rem .9rem; }
.card strong { display: block; color: var(--tone, var(--soft)); }
.claim strong { font-size: 1.9rem; line-height: 1.25; }
.mark { color: var(--tone); font-weight: 600; white-space: nowrap; width: 3.5rem; }
table { border-collapse: collapse; width: 100%; }
th, td { text-align: left; vertical-align: top; padding: .35rem .6rem .35rem 0; border-bottom: 1px solid var(--line); }
thead th { color: var(--soft); font-size: .85rem; overflow-wrap: normal; }
tbody th { font-weight: 500; width: 32%; }
tr { break-inside: avoid; }
.detail { white-space: pre-wrap; }
.tight { white-space: nowrap; }
.scroll { overflow-x: auto; }
#attempts table { min-width: 44rem; }
.timeline th, .timeline td { padding-block: .15rem; font-size: .85rem; }
.timeline td:last-child { width: 4rem; text-align: right; }
.track { position: relative; height: 1.25rem; }
.track i { position: absolute; top: .25rem; height: .75rem; min-width: 3px; background: var(--tone); }
.signatures { display: grid; grid-template-columns: repeat(auto-fit, minmax(10rem, 1fr)); gap: 0 1.5rem; }
.signatures p { margin-top: 3rem; border-top: 1px solid var(--ink); color: var(--soft); }
#sign-off { break-inside: avoid; }
`);

/** A page in that style, which can run no script and load nothing. */
export function htmlPage(title: string, body: Markup, style?: Markup): string {
  return markup`<!doctype html>
<html lang="en"><head><meta charset="utf-8"><title>${title}</title><link rel="icon" href="data:,">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'; img-src data:; base-uri 'none'; form-action 'none'">
<meta name="viewport" content="width=device-width, initial-scale=1"><style>${STYLE}${style}</style></head>
<body>${body}</body></html>
`.source;
}
