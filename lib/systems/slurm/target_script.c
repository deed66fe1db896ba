/* What an sbatch script can count on, and the flags that override its request. */
#include "base/units.h"
#include "systems/slurm/slurm.h"
#include "systems/slurm/target.h"
#include "target/script.h"

static bool appends(const struct jm_job *job)
{
    return jm_str_starts(jm_str_of(jm_job_directive(job, "--open-mode")), "a");
}

const struct jm_script_terms jm_slurm_scripts = {
    .system = "slurm",
    .directive = "#SBATCH",
    .ends_at_command = true,
    .has_backslash = true,
    .variables = (const struct jm_script_name[]){{"SLURM_JOB_ID", JM_VALUE_ID},
                                                 {"SLURM_JOBID", JM_VALUE_ID},
                                                 {"SLURM_JOB_NAME", JM_VALUE_NAME},
                                                 {"SLURM_SUBMIT_DIR", JM_VALUE_DIRECTORY},
                                                 {"SLURM_CPUS_PER_TASK", JM_VALUE_TASK_CPUS},
                                                 {"SLURM_CPUS_ON_NODE", JM_VALUE_CPUS},
                                                 {"SLURM_JOB_CPUS_PER_NODE", JM_VALUE_CPUS},
                                                 {"SLURM_NTASKS", JM_VALUE_TASKS},
                                                 {"SLURM_JOB_NUM_NODES", JM_VALUE_ONE},
                                                 {"SLURM_NNODES", JM_VALUE_ONE},
                                                 {"SLURM_MEM_PER_NODE", JM_VALUE_MIB},
                                                 {"SLURM_ARRAY_JOB_ID", JM_VALUE_ARRAY_ID},
                                                 {"SLURM_ARRAY_TASK_ID", JM_VALUE_INDEX},
                                                 {"SLURM_ARRAY_TASK_COUNT", JM_VALUE_COUNT},
                                                 {"SLURM_ARRAY_TASK_MIN", JM_VALUE_FIRST},
                                                 {"SLURM_ARRAY_TASK_MAX", JM_VALUE_LAST},
                                                 {"SLURM_ARRAY_TASK_STEP", JM_VALUE_STEP},
                                                 {0}},
    .patterns = (const struct jm_script_name[]){{"j", JM_VALUE_ID},
                                                {"J", JM_VALUE_ID},
                                                {"A", JM_VALUE_ARRAY_ID},
                                                {"a", JM_VALUE_INDEX},
                                                {"x", JM_VALUE_NAME},
                                                {"u", JM_VALUE_USER},
                                                {"N", JM_VALUE_HOST},
                                                {"n", .fixed = "0"},
                                                {"t", .fixed = "0"},
                                                {"s", .fixed = "batch"},
                                                {0}},
    .output = "slurm-%j.out",
    .array_output = "slurm-%A_%a.out",
    .no_index = "4294967294",
    .directory = "--chdir",
    .launchers = "srun",
    .binding = "--dependency,--begin,--hold,--input,--nodelist,--signal,--deadline,--container,"
               "--licenses,hetjob",
    .refused = "--wait,--test-only,--clusters,--wrap",
    .appends = appends,
    .expressed = "--open-mode,--gpus,--gpus-per-node,--gpus-per-task",
};

static void add_amount(struct jm_list *flags, const char *start, int64_t amount, const char *unit,
                       struct jm_arena *arena)
{
    jm_list_add(flags, arena, jm_arena_printf(arena, "%s%" PRId64 "%s", start, amount, unit));
}

static void add_gpu_flag(struct jm_list *flags, const struct jm_job *job, const char *option,
                         int64_t count, struct jm_arena *arena)
{
    if (jm_job_directive(job, option))
        jm_list_add(flags, arena,
                    JM_JOIN(arena, option, "=", jm_slurm_gpu_count(job, JM_MAX(count, 0), arena)));
}

/* Only a flag of the kind that the script has replaces its figure; any other adds to it. */
static void add_gpus(struct jm_list *flags, const struct jm_job *job, struct jm_arena *arena)
{
    size_t before = flags->count;

    add_gpu_flag(flags, job, "--gpus", job->gpus, arena);
    add_gpu_flag(flags, job, "--gpus-per-node", job->gpus_per_node, arena);
    add_gpu_flag(flags, job, "--gpus-per-task",
                 jm_ceil_div(JM_MAX(job->gpus, 0), JM_MAX(job->tasks, 1)), arena);
    if (flags->count > before)
        return;
    /* This flag replaces the script's whole list. */
    struct jm_list gres = jm_gres_others(jm_str_of(jm_job_directive(job, "--gres")), arena);
    if (job->gpus_per_node > 0)
        jm_list_add(&gres, arena,
                    JM_JOIN(arena, "gpu:", jm_slurm_gpu_count(job, job->gpus_per_node, arena)));
    jm_list_add(flags, arena,
                JM_JOIN(arena, "--gres=", gres.count ? jm_list_join(&gres, arena, ",") : "none"));
}

/* CPUs and GPUs are given only if they were overridden: a script has several ways to ask for them.
 */
struct jm_list jm_slurm_script_request(const struct jm_job *job, struct jm_arena *arena)
{
    struct jm_list flags = {0};

    /* Flags would go to only one part of a heterogeneous job. */
    if (jm_job_directive(job, "hetjob") && !job->overridden.count)
        return flags;
    if (jm_list_has(&job->overridden, "cpus"))
        add_amount(&flags, "--cpus-per-task=", job->cpus_per_task, "", arena);
    if (job->memory_per_node_bytes != JM_UNSET)
        add_amount(&flags, "--mem=", jm_ceil_div(job->memory_per_node_bytes, JM_MIB), "M", arena);
    else if (job->memory_per_cpu_bytes != JM_UNSET)
        add_amount(&flags, "--mem-per-cpu=", jm_ceil_div(job->memory_per_cpu_bytes, JM_MIB), "M",
                   arena);
    else if (job->memory_per_gpu_bytes != JM_UNSET)
        add_amount(&flags, "--mem-per-gpu=", jm_ceil_div(job->memory_per_gpu_bytes, JM_MIB), "M",
                   arena);
    if (job->wall_time_s != JM_UNSET)
        add_amount(&flags, "--time=", jm_slurm_request_minutes(job), "", arena);
    if (jm_list_has(&job->overridden, "gpus"))
        add_gpus(&flags, job, arena);
    return flags;
}
