/* The limits that an installation sets, from the layers of its /Operations. */
#include "systems/dirac/grid.h"

#define DESCRIPTION "JobDescription"

static const int64_t shipped_segments[] = {360,    1800,   3600,   21600,  43200,  86400,  172800,
                                           259200, 345600, 518400, 691200, 864000, 1080000};

static const struct limit {
    const char *name;
    int64_t least, most, usual;
} cpu_time = {"CPUTime", 100, 500000, 86400}, priority = {"Priority", 0, 10, 1},
  processors = {"NumberOfProcessors", 1, 1024, 1};

enum { INPUT_DATA = 500, USER_INPUT_DATA = 100, SHIPPED_SET = 100, UNCONFIGURED_SET = 20 };

void jm_grid_layers(const struct jm_grid *grid, const char *vo,
                    struct jm_cfg *layers[JM_MOST_LAYERS])
{
    const struct jm_cfg *operations = jm_cfg_section(grid->root, "Operations");
    struct jm_cfg *own = jm_cfg_section(operations, grid->sole_vo ? grid->sole_vo : vo);

    layers[0] = jm_cfg_section(own, grid->setup);
    layers[1] = jm_grid_is_8(grid) ? jm_cfg_section(own, "Defaults") : own;
    layers[2] = jm_cfg_section(operations, grid->setup);
    layers[3] = jm_cfg_section(operations, "Defaults");
}

const char *jm_grid_operation(const struct jm_grid *grid, const char *vo, const char *section,
                              const char *name)
{
    struct jm_cfg *layers[JM_MOST_LAYERS];
    const char *value = NULL;

    jm_grid_layers(grid, vo, layers);
    for (size_t i = 0; i < JM_MOST_LAYERS && !value; i++)
        value = jm_cfg_get(jm_cfg_section(layers[i], section), name);
    return value;
}

static int64_t setting(struct jm_grid *grid, const char *vo, const char *prefix, const char *name,
                       int64_t shipped)
{
    name = jm_arena_printf(&grid->arena, "%s%s", prefix, name);
    return jm_cfg_integer(jm_grid_operation(grid, vo, DESCRIPTION, name), shipped);
}

static struct limit limit_of(struct jm_grid *grid, const char *vo, const struct limit *shipped)
{
    return (struct limit){shipped->name, setting(grid, vo, "Min", shipped->name, shipped->least),
                          setting(grid, vo, "Max", shipped->name, shipped->most),
                          setting(grid, vo, "Default", shipped->name, shipped->usual)};
}

/* Version 9 validates a job before it looks at the VO. */
static struct jm_bounds bounds_of(struct jm_grid *grid, const char *vo, const struct limit *shipped,
                                  const char **fault)
{
    struct limit limit = limit_of(grid, jm_grid_is_8(grid) ? vo : NULL, shipped);

    if (fault && !jm_grid_is_8(grid) && (limit.usual < limit.least || limit.usual > limit.most))
        *fault = jm_arena_printf(&grid->arena,
                                 "DIRAC 9 refuses every job while the grid's Default%s is outside "
                                 "its own bounds; tell its administrators",
                                 limit.name);
    return (struct jm_bounds){limit.least, limit.most};
}

static void read_segments(struct jm_grid *grid, struct jm_limits *limits)
{
    const char *text = jm_grid_operation(grid, NULL, "JobScheduling", "taskQueueCPUTimeIntervals");
    struct jm_list items = {0};

    jm_list_split(&items, &grid->arena, jm_str_of(text));
    int64_t *segments = jm_arena_array(&grid->arena, items.count + 1, sizeof *segments);
    bool sound = items.count;
    for (size_t i = 0; i < items.count; i++) {
        segments[i] = jm_cfg_integer(items.items[i], 0);
        sound &= segments[i] > (i ? segments[i - 1] : 0);
    }
    limits->segments = sound ? segments : shipped_segments;
    limits->segment_count = sound ? items.count : JM_LENGTH(shipped_segments);
}

static struct jm_list allowed_job_types(struct jm_grid *grid, const char *vo)
{
    const char *allowed = jm_grid_operation(grid, vo, DESCRIPTION, "AllowedJobTypes");
    const char *more = jm_grid_operation(grid, vo, "Transformations", "DataProcessing");
    struct jm_list types = {0};

    jm_list_split(&types, &grid->arena, jm_str_of(allowed ? allowed : "User, Test, Hospital"));
    jm_list_split(&types, &grid->arena, jm_str_of(more));
    return types;
}

/* The VO's choices replace its allowed types. Version 9 first checks those of no VO. */
static struct jm_list job_types(struct jm_grid *grid, const char *vo)
{
    struct jm_list types = {0}, general = allowed_job_types(grid, NULL);

    jm_list_split(&types, &grid->arena,
                  jm_str_of(jm_grid_operation(grid, vo, DESCRIPTION, "ChoicesJobType")));
    if (!types.count)
        types = allowed_job_types(grid, vo);
    for (size_t i = types.count; !jm_grid_is_8(grid) && i--;)
        if (!jm_list_has(&general, types.items[i]))
            jm_list_remove(&types, i);
    return types;
}

/* The section at PATH of the workload management system; version 8 has an instance in between. */
static const struct jm_cfg *component(const struct jm_grid *grid, const char *path)
{
    const struct jm_cfg *system = jm_cfg_at(grid->root, "Systems/WorkloadManagement");
    const struct jm_cfg *setup = jm_cfg_section(jm_cfg_at(grid->root, "DIRAC/Setups"), grid->setup);
    const struct jm_cfg *instance = jm_cfg_section(system, jm_cfg_get(setup, "WorkloadManagement"));

    return jm_cfg_at(instance ? instance : system, path);
}

static void read_counts(struct jm_grid *grid, const char *vo, struct jm_limits *limits)
{
    const struct jm_cfg *manager = component(grid, "Services/JobManager");
    const char *per_job = jm_cfg_get(component(grid, "Executors/JobSanity"), "MaxInputDataPerJob");
    bool is_8 = jm_grid_is_8(grid);
    int64_t files = setting(grid, is_8 ? vo : NULL, "Max", "InputData", INPUT_DATA);

    limits->max_input_data = JM_MAX(files, 1) - !is_8;
    limits->max_user_input_data =
        JM_MIN(limits->max_input_data, is_8 ? jm_cfg_integer(per_job, USER_INPUT_DATA) : INT64_MAX);
    limits->max_parametric_jobs = jm_cfg_integer(jm_cfg_get(manager, "MaxParametricJobs"),
                                                 manager ? UNCONFIGURED_SET : SHIPPED_SET);
}

const struct jm_limits *jm_grid_limits(struct jm_grid *grid, const char *vo)
{
    if (!grid->vos.count && !jm_cfg_section(jm_cfg_section(grid->root, "Operations"), vo))
        vo = NULL; /* jobs may then name any VO, and must not fill the map */
    void **slot = jm_map_slot(&grid->limits, &grid->arena, jm_str_of(vo ? vo : ""));
    if (*slot)
        return *slot;
    struct jm_limits *limits = *slot = jm_arena_array(&grid->arena, 1, sizeof *limits);
    struct limit work = limit_of(grid, vo, &cpu_time);

    limits->cpu_time = bounds_of(grid, vo, &cpu_time, &limits->fault);
    limits->priority = bounds_of(grid, vo, &priority, &limits->fault);
    limits->processors = bounds_of(grid, vo, &processors, NULL);
    limits->default_cpu_time = JM_MAX(work.least, JM_MIN(work.usual, work.most));
    limits->job_types = job_types(grid, vo);
    read_segments(grid, limits);
    read_counts(grid, vo, limits);
    limits->user_groups = jm_grid_groups_of(grid, vo, &grid->user_groups, &grid->arena);
    return limits;
}

int64_t jm_limits_input_data(const struct jm_limits *limits, const char *job_type)
{
    bool of_user = !job_type || strcasecmp(job_type, "User") == 0;

    return of_user ? limits->max_user_input_data : limits->max_input_data;
}

int64_t jm_limits_segment(const struct jm_limits *limits, int64_t work)
{
    size_t i = 0;

    while (i + 1 < limits->segment_count && limits->segments[i] < work)
        i++;
    return limits->segments[i];
}
