/* What scontrol shows of partitions and nodes. */
#include "judge.h"
#include "systems/slurm/pool.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct jm_error err = {0};
    struct jm_input in;

    jm_input_open_text(&in, "partitions", (struct jm_str){(const char *)data, size});
    judge_jobs(jm_pool_of_partitions(&in, NULL, &(struct jm_resource_filter){0}, &err));
    jm_input_close(&in);
    return 0;
}
