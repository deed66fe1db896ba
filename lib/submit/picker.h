/* The state of one jm_select(), which select.c and recall.c share. */
#ifndef JM_SUBMIT_PICKER_H
#define JM_SUBMIT_PICKER_H

#include "submit/select.h"

/* A job that was named without its target's settings, and what the journal knows of it. */
struct jm_wanted {
    size_t job;         /* its place in the roster */
    const char *target; /* the name, if that was given */
    const char *rival;  /* with none given, another target that has the same id */
    bool settled;       /* no older batch can change the answer */
    struct jm_wanted *same_id;
};

struct jm_picker {
    struct jm_roster *roster;
    const struct jm_choice *choice;
    struct jm_arena *arena;
    const char *usual;     /* the configuration's target, or NULL */
    struct jm_map targets; /* by name and settings */
    struct jm_map listed;  /* the ids that receipts gave */
    struct jm_wanted *wanted;
    size_t wanted_count;
    enum jm_status status;
    struct jm_error err;
};

/* Say the picker's error. */
void jm_picker_fault(struct jm_picker *picker);

/* The target NAME with SETTINGS (borrowed; NULL for the configuration's) and those of --option.
 * It is a struct jm_opened; a failure to open it is said. */
struct jm_target *jm_picker_target(struct jm_picker *picker, const char *name, json_t *settings);

/* Add the journal's jobs of the last DAYS, or only those in GROUPS. */
void jm_recall_jobs(struct jm_picker *picker, int days, const struct jm_list *groups);

/* Give each wanted job what the journal knows of it, else the named or usual target, else none. */
void jm_recall_wanted(struct jm_picker *picker);

#endif
