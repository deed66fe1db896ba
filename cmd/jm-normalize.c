#include "base/out.h"
#include "cli/cli.h"
#include "cli/jobs.h"
#include "job/record.h"

static int write_record(struct jm_job *job, struct jm_arena *arena, void *context,
                        struct jm_error *err)
{
    (void)arena, (void)context, (void)err;
    jm_job_write_record(&jm_out, job);
    jm_out_step();
    return 0;
}

int main(int argc, char **argv)
{
    struct jm_job_source source = {.relay_faults = true};

    jm_cli_parse(&jm_jobs_argp, argc, argv, &source, NULL);
    jm_cli_need_jobs(&source);
    return jm_cli_exit(jm_jobs_read(&source, write_record, NULL));
}
