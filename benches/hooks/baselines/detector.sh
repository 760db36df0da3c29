#!/bin/bash
# The commit detector's idle path in bash and jq: has the reflog grown since the last call?
IFS=$'\t' read -r cwd session < <(jq -r '[.cwd, .session_id] | @tsv')
cursor="$HOME/bash-cursor-$session"
last=$(tail -n 1 "$cwd/.git/logs/HEAD")
[[ -f $cursor && $last == "$(<"$cursor")" ]] && exit 0
printf '%s' "$last" >"$cursor"
[[ $last == *$'\t'commit* ]] && jq -n '{hookSpecificOutput: {additionalContext: "[handoff:commit]"}}'
exit 0
