# shellcheck shell=bash
# Completion for every jm tool. The tool itself says what may come next.

_jm() {
    local current=${COMP_WORDS[COMP_CWORD]} previous=${COMP_WORDS[COMP_CWORD - 1]} answer
    # Bash makes three words of --option=value.
    if [[ $current == = ]]; then
        current=
    elif [[ $previous == = ]]; then
        previous=${COMP_WORDS[COMP_CWORD - 2]}
    fi
    mapfile -t answer < <("$1" --complete "$previous" "$current" 2>/dev/null)
    COMPREPLY=("${answer[@]:1}")
    COMPREPLY=("${COMPREPLY[@]%%$'\t'*}")
    [[ ${answer[0]-nothing} == nothing ]] && return

    compopt -o filenames 2>/dev/null
    mapfile -t -O "${#COMPREPLY[@]}" COMPREPLY < <(
        case ${answer[0]} in
        files) compgen -f -- "$current" ;;
        dirs) compgen -d -- "$current" ;;
        jdl)
            compgen -d -- "$current"
            compgen -f -- "$current" | grep -iE '\.(jdl|jsonl?|sbatch|slurm|sh|lsf|b?sub|submit)$'
            ;;
        esac
    )
}

complete -F _jm jm-jdl-lint jm-normalize jm-match jm-mem jm-submit jm-status jm-output jm-kill
