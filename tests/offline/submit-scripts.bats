#!/usr/bin/env bats
# Users' own scripts on the target local, and what is sent to Slurm for them.
# shellcheck disable=SC2016 # for the jobs' shells
load ../common
load ../submit

# script DIRECTIVE COMMANDS: write job.sh.
script() { printf '#!/bin/bash\n%s\n%s\n' "$1" "$2" >job.sh; }

@test "each task of an array gets its index, its CPUs and its own log, here" {
    script '#SBATCH -a 2-4:2 -c 2 -o log-%a' 'echo $SLURM_ARRAY_TASK_ID $SLURM_CPUS_PER_TASK $PWD'
    jm-submit -T local job.sh
    same "$(cat log-2 log-4 | xargs)" "2 2 $PWD 4 2 $PWD"
}

@test "a log is emptied or added to, as on the script's own scheduler" {
    for case in '#SBATCH -o log:new' '#SBATCH -o log --open-mode=append:old new' '#BSUB -o log:old new' '#BSUB -oo log:new'; do
        echo old >log
        script "${case%:*}" 'echo new'
        jm-submit -T local job.sh
        same "$case: $(xargs <log)" "$case: ${case#*:}"
    done
}

@test "--again runs a script whose commands were mended, but not one with other directives" {
    script '#SBATCH --mem=100M' 'exit 1'
    run -1 jm-submit -T local -g one job.sh
    script '#SBATCH --mem=100M -a 1-3' 'touch ran'
    run -1 jm-submit --again -g one
    has "$output" "directives of 'job.sh' have changed"
    [ ! -e ran ]
    script $'# mended\n#SBATCH --mem=100M' 'touch ran'
    jm-submit --again -g one
    [ -e ran ]
}

@test "an override has the kind of the directive that it replaces" {
    for case in '--gpus=2:--gpus=1' '--gpus-per-node=2:--gpus-per-node=1' '--gres=gpu:2:--gres=gpu:1'; do
        script "#SBATCH ${case%:--*}" true
        run -0 jm-submit -T slurm --dry-run --gpus 1 job.sh
        has "$(grep ^sbatch <<<"$output")" " --${case#*:--}"
    done
    script '#SBATCH -n 4' 'srun true'
    run -1 jm-submit -T slurm --dry-run --cpus 2 job.sh
    has "$output" "more tasks than --cpus"
}

@test "--mem auto finds the earlier tasks of an array whose name ends in a digit" {
    script '#SBATCH -J sim2024 -a 1-2' true
    jm-submit -T local job.sh
    run -0 jm-submit -T local --mem auto job.sh
    has "$output" "sim2024: --mem 64M, from 2 earlier jobs"
}

@test "--each leaves %%s to the program as %s" {
    echo 'a b' | jm-submit -T local --each - --exec printf '[%%s]' %s | jm-output -D out
    same "$(cat out/*/std.out)" '[a b]'
}

@test "a call of srun is found wherever it stands, and a mention is let through" {
    for line in 'time srun a' '/usr/bin/srun a' 'x=$(srun a)' 'echo go; srun a' 'true&&srun a'; do
        script '#SBATCH -t 1' "$line"
        run -1 jm-submit -T local --dry-run job.sh
        has "$output" "it calls srun"
    done
    for line in 'true # srun a' 'echo use srun' 'echo "done (srun is not needed)"' './my-srun srun.log'; do
        script '#SBATCH -t 1' "$line"
        run -0 jm-submit -T local --dry-run job.sh
    done
}

@test "on another target a submit file's jobs share a cluster number, and other macros are refused" {
    printf '%s\n' 'executable = /bin/echo' 'arguments = $(ClusterId) $(DOLLAR)(x)' \
        'output = 100%%.$(cluster).$(Process)' 'allowed_job_duration = 60' 'queue 2' >job.sub
    run -0 jm-submit -T local job.sub
    lacks "$output" "no effect"
    cluster=$(echo 100%%.*.0 | cut -d . -f 2)
    ((cluster > 0))
    same "$(cat "100%%.$cluster".[01] | paste -sd ' ')" "$cluster \$(x) $cluster \$(x)"
    for macro in '$ENV(HOME)' '$$(Cpus)' '$(JobId)'; do
        printf '%s\n' 'executable = /bin/echo' "arguments = a $macro b" queue >job.sub
        run -1 jm-submit -T local job.sub
        has "$output" "only HTCondor can fill in $macro in its arguments"
    done
}

@test "on another target a log's %j is the id, in a directory too, and a literal one is refused" {
    script '#SBATCH -o run%j/100%%' 'echo $SLURM_JOB_ID'
    id=$(jm-submit -T local job.sh | jq -r 'select(.kind == "receipt").id')
    same "$(cat "run$id/100%")" "$id"
    script '#SBATCH -o log%%j' true
    run -1 jm-submit -T local job.sh
    has "$output" "the file 'log%j' keeps a %j"
}

@test "an override replaces a submit file's +Attribute, which would win over the command" {
    printf '%s\n' 'executable = /bin/true' '+requestmemory = 100' '+AllowedJobDuration = 9' '+RequestCpus = 3' queue >job.sub
    run -0 jm-submit -T htcondor --dry-run --mem 1G --time 1h job.sub
    same "$(grep -iE 'request|duration' <<<"$output" | paste -sd ,)" \
        'MY.RequestCpus = 3,request_memory = 1024,allowed_execute_duration = 3600'
}

@test "a log gets the name that Slurm would give it" {
    script '#SBATCH -o %t_%n_%s_%3t -e a\\%x' true
    jm-submit -T local job.sh
    ls 0_0_batch_000 a%x
}

@test "sbatch does not see the directives that an override replaces" {
    script $'#SBATCH --mem=lots -Ht soon -c 2\n#SBATCH --mem = 4 G --gres=gpu:a100:2' true
    run -0 jm-submit -T slurm --dry-run --mem 1G --time 1h --gpus 1 job.sh
    same "$(grep '^#SBATCH' <<<"$output" | xargs)" "#SBATCH -H -c 2 #SBATCH --gres=gpu:a100:2"
}

@test "a fault of a script names its file once" {
    script '#SBATCH -N 2' true
    run -1 jm-submit -T local job.sh
    has "$output" "jm-submit: job.sh:1: it needs 2 nodes"
}

@test "the record counts the GPUs that an override comes to on several nodes" {
    for case in --gres=gpu:1/4 --gpus=2/3 '-n 3 --gpus-per-task=2/3'; do
        script "#SBATCH -N 2 ${case%/*}" 'srun true'
        same "$(jm-normalize --gpus 3 job.sh | jq .gpus)" "${case#*/}"
    done
}

@test "--gpus keeps the type of GPU, and the other resources that --gres names" {
    for case in '--gres=gpu:a100:2,tmp:9 --gres=tmp:9,gpu:a100:1' '--gpus=a100:2 --gpus=a100:1'; do
        script "#SBATCH ${case% *}" true
        run -0 jm-submit -T slurm --dry-run --gpus 1 job.sh
        has "$(grep ^sbatch <<<"$output")" " ${case#* }"
    done
    run -0 jm-submit -T local --dry-run job.sh
    has "$output" "no effect on local: --gpus"
}

@test "slurmrest gets a script's constraint" {
    script '#SBATCH -C el9' true
    run -0 jm-submit -T slurmrest --option url=http://127.0.0.1:1 --dry-run job.sh
    has "$output" '"constraints": "el9"'
    lacks "$output" "no effect"
}
