# shellcheck shell=bash
# Completion for ibweave. Commands, options and their choices come from its --help; anything else is a file name.

_ibweave() {
  local current=${COMP_WORDS[COMP_CWORD]} previous=${COMP_WORDS[COMP_CWORD - 1]}
  local command=("$1") help words next=1
  while help=$("${command[@]}" --help 2>/dev/null) && [[ $help == *$'\nSubcommands:'* ]] && ((next < COMP_CWORD)); do
    command+=("${COMP_WORDS[next++]}")
  done
  if [[ $current == -* ]]; then
    words=$(awk '/^  -/ { gsub(",", " ", $1); print $1 }' <<<"$help")
  elif [[ $help == *$'\nSubcommands:'* ]]; then
    words=$(awk '/^[^ ]/ { listing = /^Subcommands:/ } listing && /^  [^ ]/ { print $1 }' <<<"$help")
  else
    words=$(awk -v option=",$previous," 'index("," $1 ",", option) && $2 ~ /^[{]/ { gsub(/[{},]/, " ", $2); print $2 }' <<<"$help")
  fi
  mapfile -t COMPREPLY < <(compgen -W "$words" -- "$current")
}

complete -o default -F _ibweave ibweave
