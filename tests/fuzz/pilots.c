/* Pilots as JSON, and in a pilot's or the Matcher's log. */
#include "judge.h"
#include "systems/dirac/pool.h"
#include "systems/dirac/queue.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    int major = size % 2 ? 8 : 9;
    struct jm_grid *grid = jm_grid_read(NULL, (struct jm_version){major, major});
    struct jm_error err = {0};
    struct jm_input in;

    jm_input_open_text(&in, "pilots", (struct jm_str){(const char *)data, size});
    json_t *pilots = jm_pilots_read(&in);
    if (jm_input_close(&in) == JM_OK)
        judge_jobs(jm_pool_of_pilots(grid, pilots, "pilots", &(struct jm_circumstances){0},
                                     &(struct jm_resource_filter){0}, &err));
    json_decref(pilots);
    jm_grid_free(grid);
    return 0;
}
