import { shLookup } from "./sh-lookup.ts";
import type { CompletionTable } from "./table.ts";

/** `_describe` reads WORD:HELP, with backslashes as escapes. */
const escaped = (text: string): string => text.replace(/[\\:]/g, "\\$&");

/** It works both when it is sourced and as a file named _airlab in fpath. */
export const zshScript = (table: CompletionTable): string => `#compdef airlab
${shLookup(table, ({ word, help }) => (help ? `${escaped(word)}:${escaped(help)}` : escaped(word)))}
_airlab() {
  local kind required variadic joined
  local -a offered
  _airlab_walk "\${(@)words[2,CURRENT-1]}" "$PREFIX"
  [[ -z $joined ]] || compset -P 1 '*='
  case $kind in
    files) _files ;;
    folders) _path_files -/ ;;
    words) _describe airlab offered ;;
    *) return 1 ;;
  esac
}
if [[ \${funcstack[1]} == _airlab ]]; then _airlab "$@"; else compdef _airlab airlab; fi
`;
