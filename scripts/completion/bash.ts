import { shLookup } from "./sh-lookup.ts";
import type { CompletionTable } from "./table.ts";

/** It needs no bash-completion package. readline completes the paths, so it also quotes them. */
export const bashScript = (table: CompletionTable): string => `# airlab's completion for bash 4 or later.
${shLookup(table, ({ word }) => word)}
_airlab() {
  local kind= required variadic offered joined word typed=() i
  local rest=\${COMP_LINE:0:COMP_POINT}
  # bash splits words at = and :, so join those with no space between them.
  for ((i = 0; i <= COMP_CWORD; i++)); do
    word=\${COMP_WORDS[i]}
    if ((i == 0)) || [[ $rest == [[:space:]]* ]]; then typed+=(""); fi
    rest=\${rest#"\${rest%%[![:space:]]*}"}
    typed[\${#typed[@]} - 1]+=\${rest:0:\${#word}}
    rest=\${rest:\${#word}}
  done
  COMPREPLY=()
  _airlab_walk "\${typed[@]:1}"
  case $kind in
    files) compopt -o default ;;
    folders) compopt -o dirnames ;;
    words) for word in "\${offered[@]}"; do [[ $word != "$2"* ]] || COMPREPLY+=("$word"); done ;;
  esac
}
complete -F _airlab airlab
`;
