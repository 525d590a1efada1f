# shellcheck shell=bash
# Bash completion for every pfa tool. It reads the tool's own help, so it is never out of date.

_pfa_complete() {
	local tool=$1 word=$2 previous=$3 help choices
	help=$("$tool" --help 2>/dev/null) || return
	if [[ $previous == --format ]]; then
		choices=$(sed -n 's/^  --format .*: //p' <<<"$help" | sed 's/,//g; s/ or / /')
	elif [[ $word == -* ]]; then
		choices=$(sed -n '/^Options:/,/^$/s/^  \(--[a-z0-9-]*\).*/\1/p' <<<"$help")
	elif [[ $tool == *simpleperf && $COMP_CWORD == 1 ]]; then
		choices=$(sed -n 's/^\([Uu]sage:\)\{0,1\} *pfa-simpleperf \([a-z][a-z]*\).*/\2/p' <<<"$help" | sort -u)
	else
		choices=$(sed -n "s/^  ${previous//[^a-z0-9-]/} \([a-z0-9_-]*|[a-z0-9_|-]*\).*/\1/p" <<<"$help" | tr '|' ' ')
	fi
	mapfile -t COMPREPLY < <(compgen -W "$choices" -- "$word")
}

complete -o default -F _pfa_complete pfa-compare pfa-absplit pfa-umcheck pfa-simpleperf pfa-coalesce
