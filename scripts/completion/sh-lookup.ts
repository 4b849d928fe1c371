import type { Candidates, CompletionTable } from "./table.ts";

/** Always quoted, since zsh expands bare words that sh leaves alone. */
const quote = (text: string): string => `'${text.replaceAll("'", "'\\''")}'`;

const pattern = (place: string): string =>
  place
    .split("*")
    .map((part) => part && quote(part))
    .join("*");

/** The functions that bash and zsh share. `entry` writes a word as that shell's own function wants it. */
export function shLookup(
  { commands, offers }: CompletionTable,
  entry: (word: Candidates["words"][number]) => string,
): string {
  const rows = offers.map(({ places, kind, words, isRequired, isVariadic }) => {
    const list = words.length > 0 ? ` offered=(${words.map((word) => quote(entry(word))).join(" ")})` : "";
    const settings = `kind=${kind}${isRequired ? " required=1" : ""}${isVariadic ? " variadic=1" : ""}${list}`;
    return `    ${places.map(pattern).join("|")}) ${settings} ;;`;
  });
  return `# Sets kind, required, variadic and offered to what may be typed at a place. Fails if nothing may.
_airlab_offer() {
  kind= required= variadic= offered=()
  case $1 in
${rows.join("\n")}
    *) return 1 ;;
  esac
}

# Does the same for the last of the words that follow "airlab".
_airlab_walk() {
  local at=airlab flag= needed= many= count=0
  while (($# > 1)); do
    if [[ -n $needed ]]; then
      needed=
      [[ -n $many ]] || flag=
    elif [[ $1 == -- ]]; then
      kind=files offered=()
      return
    elif [[ $1 == -* ]]; then
      flag=
      if [[ $1 != - ]] && _airlab_offer "$at $1"; then flag=$1 needed=$required many=$variadic; fi
    elif [[ -n $flag ]]; then
      [[ -n $many ]] || flag=
    else
      case "$at $1" in
        ${commands.map(quote).join("|")}) at="$at $1" ;;
        'airlab help') ;;
        *) count=$((count + 1)) ;;
      esac
    fi
    shift
  done
  if [[ -n $needed || ( -n $flag && $1 != -* ) ]]; then
    _airlab_offer "$at $flag"
  elif [[ $1 == --*=* ]]; then
    joined=1
    _airlab_offer "$at \${1%%=*}"
  elif [[ $1 == -* ]]; then
    _airlab_offer "$at -"
  else
    _airlab_offer "$at #$count"
  fi
}
`;
}
