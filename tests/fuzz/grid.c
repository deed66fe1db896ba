/* A grid file, in either syntax, with its queues and their audit. */
#include "judge.h"
#include "systems/dirac/pool.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct jm_error err = {0};
    struct jm_input in;

    jm_input_open_text(&in, "grid", (struct jm_str){(const char *)data, size});
    struct jm_grid *grid = jm_grid_read(&in, (struct jm_version){0});
    assert(!grid == (jm_input_close(&in) != JM_OK));
    if (!grid)
        return 0;
    struct jm_circumstances circumstances = {.check_platform = jm_grid_is_8(grid) && size % 2};
    struct jm_pool *pool =
        jm_pool_of_queues(grid, &circumstances, &(struct jm_resource_filter){0}, &err);
    struct jm_audit audit = {grid, {&grid->arena}};
    for (size_t i = 0; pool && i < pool->count; i++)
        jm_audit_queue(&audit, pool->resources[i].native);
    judge_jobs(pool);
    jm_error_clear(&err);
    jm_grid_free(grid);
    return 0;
}
