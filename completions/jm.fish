# Completion for every jm tool. The tool itself says what may come next.

function __jm_complete
    set -l words (commandline -opc)
    set -l previous $words[-1]
    set -l current (commandline -ct)
    set -l option ''
    if string match -qr -- '^--[^=]+=' "$current"
        set previous (string split -m1 -f1 = -- $current)
        set option $previous=
        set current (string replace -- $option '' $current)
    end

    set -l answer ($words[1] --complete $previous "$current" 2>/dev/null)
    set -l found $answer[2..]
    switch "$answer[1]"
        case files
            set -a found (__fish_complete_path "$current")
        case dirs
            set -a found (__fish_complete_path "$current" | string match -r '^[^\t]*/(?:\t.*)?$')
        case jdl
            set -a found (__fish_complete_path "$current" |
                string match -ir '^[^\t]*(?:/|\.(?:jdl|jsonl?|sbatch|slurm|sh|lsf|b?sub|submit))(?:\t.*)?$')
    end
    string join \n -- $option$found
end

for tool in jm-jdl-lint jm-normalize jm-match jm-mem jm-submit jm-status jm-output jm-kill
    complete -c $tool -e
    complete -c $tool -f -a '(__jm_complete)'
end
