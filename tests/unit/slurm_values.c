/* Slurm's host lists, time limits and sizes. */
#include "check.h"
#include "systems/slurm/slurm.h"

static const struct {
    const char *text, *hosts; /* NULL: malformed */
} host_lists[] = {
    {"a[9-11],b7", "a9 a10 a11 b7"},
    {"a[08-10] a08", "a08 a09 a10 a08"},
    {"a[001-2]", "a001 a002"},
    {"a[1-2]b[1,3]-ib", "a1b1-ib a1b3-ib a2b1-ib a2b3-ib"},
    {"(null)", ""},
    {"a[3-1]", NULL},
    {"a[1-", NULL},
    {"a[]", NULL},
    {"a[1-9999]b[1-9999]", NULL},
};

static const struct {
    const char *text;
    int64_t seconds;
} times[] = {
    {"90", 5400},
    {"90:30", 5430},
    {"1:02:03", 3723},
    {"1-2", 93600},
    {"1-2:30", 95400},
    {"14-00:00:01", 1209601},
    {"1h", JM_UNSET},
    {"1:2:3:4", JM_UNSET},
    {"", JM_UNSET},
    {"NONE", JM_UNSET},
    {"infinite", JM_SLURM_UNLIMITED},
};

int main(void)
{
    struct jm_arena arena = {0};

    for (size_t i = 0; i < JM_LENGTH(host_lists); i++) {
        struct jm_str text = jm_str_of(host_lists[i].text);
        const char *wanted = host_lists[i].hosts;
        struct jm_list hosts = {0};
        CHECK(jm_hostlist_expand(text, &hosts, &arena) == (wanted != NULL), "%s", text.p);
        CHECK(jm_hostlist_count(text) == (wanted ? (int64_t)hosts.count : -1), "%s", text.p);
        CHECK(!strcmp(jm_list_join(&hosts, &arena, " "), wanted ? wanted : ""), "%s", text.p);
    }
    for (size_t i = 0; i < JM_LENGTH(times); i++)
        CHECK(jm_slurm_time(jm_str_of(times[i].text)) == times[i].seconds, "%s", times[i].text);
    CHECK(jm_ranges_count(jm_str_of("0-40:5,43")) == 10, "a stride");
    CHECK(jm_slurm_size(jm_str_of("2000")) == INT64_C(2000) << 20, "a bare size is MiB");
    CHECK(jm_str_is(jm_slurm_tres(jm_str_of("vmem=1G,gres/gpumem=2G,mem=3G"), "mem"), "3G"),
          "TRES");
    jm_arena_release(&arena);
    return 0;
}
