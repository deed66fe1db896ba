/* What DIRAC's commands print, the times that DiracX sends, Slurm's rows and HTCondor's events. */
#include "systems/dirac/replies.h"

#include "fuzz.h"
#include "systems/diracx/api.h"
#include "systems/htcondor/htcondor.h"
#include "systems/slurm/slurm.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct jm_str text = {(const char *)data, size}, rest = text;
    struct jm_job_status status;
    struct jm_arena arena = {0};
    struct jm_list ids = {0};

    while (jm_dirac_next_status(&rest, &status, &arena))
        assert(status.state == JM_UNKNOWN || status.native_state.p);
    jm_dirac_add_ids(text, &ids, &arena);
    for (size_t i = 0; i < ids.count; i++)
        assert(jm_is_digit(*ids.items[i]));
    const char *message = jm_dirac_error_about(text, "1", &arena);
    assert(!message || (!strchr(message, '\n') && jm_dirac_weigh_error(message) != JM_USAGE));

    struct jm_str cells[3];
    for (rest = text; jm_slurm_next_row(&rest, "@x@", cells, JM_LENGTH(cells));)
        assert(!jm_str_chr(cells[0], '\n') && !jm_str_find(cells[1], "@x@"));
    struct jm_map events = jm_htcondor_read_events(jm_arena_copy(&arena, text), &arena);
    const struct jm_job_status *logged = jm_map_get(&events, jm_str_of("1.0"));
    assert(!logged || logged->state != JM_DONE || logged->exit_code == 0);

    int64_t time = jm_diracx_time(jm_arena_copy(&arena, text));
    assert(time < 0 || time > INT64_C(250000000000) * JM_MICROSECONDS ||
           jm_diracx_time(jm_diracx_time_text(time, &arena)) == time);
    jm_arena_release(&arena);
    return 0;
}
