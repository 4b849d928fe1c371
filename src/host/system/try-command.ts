// Apart from program.ts, which the library's types reach: zx's own need packages that users do not have.
import { $ } from "zx/core";
import { shellQuote } from "../../shared/text/shell-quote.ts";

/** A command that may fail. zx has no way to quote of its own where there is only sh, as on a bare workstation. */
export const tryCommand = $({ quote: shellQuote, prefix: "", nothrow: true, quiet: true });
