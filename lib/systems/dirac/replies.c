#include "systems/dirac/replies.h"

#define UNREACHABLE \
    "the DIRAC server cannot be reached; check the network and the proxy, or try again later"

/* The first that fits counts: without a proxy, DIRAC also complains of a missing URL. */
static const struct {
    const char *phrase, *meaning;
} obstacles[] = {
    {"No proxy found", "there is no grid proxy; make one with dirac-proxy-init"},
    {"has expired", "the grid proxy has expired; make a new one with dirac-proxy-init"},
    {"Connection refused", UNREACHABLE},
    {"Can't connect to", UNREACHABLE},
    {"Cannot get URL for", UNREACHABLE},
    {"URL for service", UNREACHABLE},
};

static const char *const refusals[] = {
    "Invalid job description", "Invalid JDL",          "Invalid key in JDL", "is not a valid value",
    "must be a number",        "Wrong Owner",          "Wrong Virtual",      "No compatible DIRAC",
    "OS compatibility",        "value seems a list",   "No value for key",   "is not closed",
    "Data too long",           "Number of Input Data", "not authorized",     "Unauthorized query",
    "limited proxy",           "Sandbox is too big",
};

bool jm_dirac_next_line(struct jm_str *rest, const char *start, struct jm_str *value)
{
    struct jm_str line;

    while (jm_str_cut(rest, '\n', &line)) {
        if (jm_str_starts(line, start)) {
            *value = jm_str_after(line, strlen(start));
            return true;
        }
    }
    return false;
}

void jm_dirac_add_ids(struct jm_str text, struct jm_list *ids, struct jm_arena *arena)
{
    for (size_t at = 0, start = 0; at <= text.n; at++) {
        if (at < text.n && jm_is_digit(text.p[at]))
            continue;
        if (at > start)
            jm_list_add(ids, arena,
                        jm_arena_copy(arena, jm_str_range(text.p + start, text.p + at)));
        start = at + 1;
    }
}

/* The last KEY counts, since a job writes its own application status, which comes first. */
static const char *field(struct jm_str line, const char *key, struct jm_arena *arena)
{
    struct jm_str value = {0};

    for (const char *at; (at = jm_str_find(line, key));)
        value = line = jm_str_range(at + strlen(key), jm_str_end(line));
    if (!value.p)
        return NULL;
    const char *end = jm_str_find(value, "; ");
    return jm_arena_copy(arena, end ? jm_str_range(value.p, end) : value);
}

const char *jm_dirac_next_status(struct jm_str *rest, struct jm_job_status *status,
                                 struct jm_arena *arena)
{
    struct jm_str line, after, id;

    do {
        if (!jm_dirac_next_line(rest, "JobID=", &line))
            return NULL;
        after = line;
    } while (!jm_str_word(&after, &id));
    const char *name = field(line, " Status=", arena);
    *status = jm_dirac_job_status(name);
    status->reason = field(line, " MinorStatus=", arena);
    status->application_status = field(line, " ApplicationStatus=", arena);
    status->queue = jm_str_of(field(line, " Site=", arena));
    jm_dirac_read_cause(status);
    return jm_arena_copy(arena, id);
}

struct jm_str jm_dirac_peeked_output(struct jm_str reply)
{
    struct jm_str text = jm_str_trim(reply), rest = reply, border, title, line;

    if (!text.n || jm_str_is(text, "None") ||
        jm_str_ends(text, "No standard output available to print.") ||
        jm_str_starts(text, "Watchdog is initializing"))
        return (struct jm_str){0};
    /* DIRAC puts a heading first, between two rows of equals signs. */
    if (jm_dirac_next_line(&rest, "====", &border) && jm_str_cut(&rest, '\n', &title) &&
        jm_str_find(title, "lines of application output") &&
        jm_dirac_next_line(&rest, "====", &line) && rest.p) {
        reply = rest;
        reply.n -= jm_str_ends(reply, "\n\n"); /* the command adds a line end of its own */
    }
    return reply;
}

const char *jm_dirac_error_about(struct jm_str output, const char *subject, struct jm_arena *arena)
{
    struct jm_list lines = {0};
    struct jm_str line;

    if (!jm_dirac_next_line(&output, jm_arena_printf(arena, "ERROR %s: ", subject), &line))
        return NULL;
    do { /* version 9 explains over several lines, the last of them a link to its library */
        line = jm_str_trim(line);
        if (line.n && !jm_str_starts(line, "For further information"))
            jm_list_add(&lines, arena, jm_arena_copy(arena, line));
    } while (jm_str_cut(&output, '\n', &line) && !jm_str_starts(line, "ERROR "));
    return jm_list_join(&lines, arena, " ");
}

const char *jm_dirac_unreachable(struct jm_str output)
{
    for (size_t i = 0; i < JM_LENGTH(obstacles); i++)
        if (jm_str_find(output, obstacles[i].phrase))
            return obstacles[i].meaning;
    return NULL;
}

enum jm_status jm_dirac_weigh_error(const char *message)
{
    /* Over HTTPS the client tries each of the server's addresses, and reports on only one. */
    if (strstr(message, "HTTPSConnectionPool"))
        return JM_OK;
    for (size_t i = 0; i < JM_LENGTH(refusals); i++)
        if (strstr(message, refusals[i]))
            return JM_NO;
    return jm_dirac_unreachable(jm_str_of(message)) ? JM_IO : JM_OK;
}

const char *jm_dirac_labelled(struct jm_str text, const char *label, struct jm_arena *arena)
{
    struct jm_str line, gap;

    if (!jm_dirac_next_line(&text, label, &line) || !jm_str_cut(&line, ':', &gap) || !line.p)
        return NULL;
    return jm_arena_copy(arena, jm_str_trim(line));
}
