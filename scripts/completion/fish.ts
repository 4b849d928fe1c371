import type { Candidates, CompletionTable } from "./table.ts";

const quote = (text: string): string => `'${text.replace(/[\\']/g, "\\$&")}'`;

function row({ places, kind, words, isRequired, isVariadic }: Candidates): string {
  const lines = [kind, isRequired ? "required" : "-", isVariadic ? "variadic" : "-"];
  const entries = words.map(({ word, help }) => (help ? `${quote(word)}\\t${quote(help)}` : quote(word)));
  return `        case ${places.map(quote).join(" ")}\n            printf '%s\\n' ${[...lines, ...entries].join(" ")}`;
}

/** The walk is that of sh-lookup.ts, in fish's language. */
export const fishScript = ({ commands, offers }: CompletionTable): string => `# airlab's completion for fish.
# Prints what may be typed at a place: its kind, whether it is required and variadic, and then its words.
function __airlab_offer
    switch $argv[1]
${offers.map(row).join("\n")}
    end
end

# Does the same for the place of the cursor.
function __airlab_walk
    set -l at airlab
    set -l count 0
    set -l flag
    set -l takes
    set -l typed (commandline -opc)
    set -e typed[1]
    for word in $typed
        if contains -- required $takes
            set takes (string match variadic $takes); or set flag
        else if test "$word" = --
            echo files
            return
        else if string match -q -- '-*' $word
            set takes (__airlab_offer "$at $word")[2..3]
            set flag
            test "$word" != -; and set -q takes[1]; and set flag $word
        else if set -q flag[1]
            contains -- variadic $takes; or set flag
        else if contains -- "$at $word" ${commands.map(quote).join(" ")}
            set at "$at $word"
        else if test "$at $word" != 'airlab help'
            set count (math $count + 1)
        end
    end
    set -l word (commandline -ct)
    if contains -- required $takes
        __airlab_offer "$at $flag"
    else if set -l joined (string match -r -- '^--[^=]*(?==)' "$word")
        __airlab_offer "$at $joined" | string replace -r -- '^(?!(words|files|folders|text)$)' "$joined="
    else if string match -q -- '-*' "$word"
        __airlab_offer "$at -"
    else if set -q flag[1]
        __airlab_offer "$at $flag"
    else
        __airlab_offer "$at #$count"
    end
end

function __airlab_wants
    set -l offer (__airlab_walk)
    test "$offer[1]" = $argv[1]
end

complete -c airlab -e
complete -c airlab -f
complete -c airlab -n '__airlab_wants files' -F
complete -c airlab -n '__airlab_wants folders' -a '(__fish_complete_directories (commandline -ct))'
complete -c airlab -n '__airlab_wants words' -a '(__airlab_walk)[4..-1]'
`;
