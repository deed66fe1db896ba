/* bjobs -l, bhist -l and bacct -l, brought to the fields of a listing. */
#include "systems/lsf/lsf.h"
#include "systems/lsf/value.h"

/* A long line is broken anywhere, even inside a number, and goes on after as many blanks as a date
 * takes: more where dates have their year. */
enum { INDENT = 21, INDENT_WITH_YEAR = 26 };

struct reader {
    struct jm_listing *listing;
    struct jm_str fields[JM_MAX_FIELDS];
    size_t line;          /* where the job began; 0 before the first */
    int limit_position;   /* MEMLIMIT's among the names on the line before, from 1; else 0 */
    bool accounts_follow; /* the line before had the names of bacct's figures */
    struct jm_arena arena;
};

bool jm_lsf_is_long_form(struct jm_str line)
{
    struct jm_str id =
        jm_str_starts(line, "Job <") ? jm_lsf_between(line, "<", ">,") : jm_str_of("");

    return id.n && jm_is_digit(id.p[0]) && !jm_str_chr(id, ' ');
}

static void keep(struct reader *reader, int field, struct jm_str value)
{
    if (value.p)
        reader->fields[field] = jm_arena_str(&reader->arena, value);
}

static void end_job(struct reader *reader)
{
    if (reader->line)
        jm_listing_row(reader->listing, &jm_lsf_listing, reader->fields, reader->line);
    memset(reader->fields, 0, sizeof reader->fields);
    jm_arena_reset(&reader->arena);
}

static void start_job(struct reader *reader, struct jm_str text)
{
    end_job(reader);
    reader->line = reader->listing->in->line;
    keep(reader, JM_LSF_ID, jm_lsf_between(text, "<", ">"));
    keep(reader, JM_LSF_NAME, jm_lsf_between(text, "Name <", ">, User"));
    keep(reader, JM_LSF_USER, jm_lsf_between(text, "User <", ">"));
    keep(reader, JM_LSF_PROJECT, jm_lsf_between(text, "Project <", ">"));
    keep(reader, JM_LSF_STATE, jm_lsf_between(text, "Status <", ">"));
    keep(reader, JM_LSF_QUEUE, jm_lsf_between(text, "Queue <", ">"));
}

/* "Submitted from host <h>, CWD <d>, 4 Task(s), Requested Resources <rusage[mem=2000]>;" */
static void read_submission(struct reader *reader, struct jm_str text)
{
    const char *end = jm_str_find(text, " Task(s)");

    if (!end)
        end = jm_str_find(text, " Processors Requested");
    const char *start = end;
    while (start && start > text.p && jm_is_digit(start[-1]))
        start--;
    bool is_range = start && start > text.p && start[-1] != ' '; /* bsub -n 2,8 */
    if (!is_range)
        keep(reader, JM_LSF_SLOTS_ASKED, end ? jm_str_range(start, end) : jm_str_of("1"));
    struct jm_str asked = jm_lsf_between(text, "Requested Resources <", "]>");
    keep(reader, JM_LSF_COMBINED, (struct jm_str){asked.p, asked.n + strlen("]")});
}

/* "4 Task(s) on Host(s) <4*a>, Allocated ..., Effective RES_REQ <rusage[mem=3000.00] >;" */
static void read_dispatch(struct reader *reader, struct jm_str text)
{
    struct jm_str hosts = jm_lsf_between(text, "<", ">,");

    keep(reader, JM_LSF_HOSTS, hosts.p ? hosts : jm_lsf_between(text, "<", ">;"));
    keep(reader, JM_LSF_EFFECTIVE, jm_lsf_between(text, "Effective RES_REQ <", ">;"));
    /* bacct's first line never has a count, so 1 was only assumed. The hosts tell it. */
    if (jm_str_is(reader->fields[JM_LSF_SLOTS_ASKED], "1") && reader->fields[JM_LSF_HOSTS].p)
        reader->fields[JM_LSF_SLOTS_ASKED] = (struct jm_str){0};
}

/* "Done successfully. The CPU time used is 900.0 seconds", "Completed <exit>; TERM_MEMLIMIT: ..."
 */
static void read_end(struct reader *reader, struct jm_str verb, struct jm_str text)
{
    bool is_done = jm_str_is(verb, "Done") || jm_str_find(text, "<done>");

    if (!reader->fields[JM_LSF_STATE].n) /* bhist has no status */
        keep(reader, JM_LSF_STATE, jm_str_of(is_done ? "DONE" : "EXIT"));
    keep(reader, JM_LSF_CPU_TIME, jm_lsf_between(text, "CPU time used is", "seconds"));
    keep(reader, JM_LSF_EXIT_REASON, text);
}

/* bacct's CPU_T WAIT TURNAROUND STATUS HOG_FACTOR MEM SWAP */
static void read_accounts(struct reader *reader, struct jm_str text)
{
    enum { CPU_T, WAIT, TURNAROUND, MEM = 5, WANTED };
    struct jm_str words[WANTED];

    for (size_t i = 0; i < WANTED; i++)
        if (!jm_str_word(&text, &words[i]))
            return;
    int64_t waited = jm_lsf_seconds(words[WAIT]), total = jm_lsf_seconds(words[TURNAROUND]);
    keep(reader, JM_LSF_CPU_TIME, words[CPU_T]);
    keep(reader, JM_LSF_MAX_MEM, words[MEM]);
    if (waited != JM_UNSET && total >= waited)
        reader->fields[JM_LSF_RUN_TIME] =
            jm_str_of(jm_arena_printf(&reader->arena, "%" PRId64, total - waited));
}

/* What follows the date of an event. */
static void read_event(struct reader *reader, struct jm_str text)
{
    struct jm_str verb = {0};

    if (jm_str_word(&text, &verb) && verb.p[0] == '[') /* an array's index */
        jm_str_word(&text, &verb);
    if (jm_str_is(verb, "Submitted")) {
        read_submission(reader, text);
    } else if (jm_str_is_nocase(verb, "Started") || jm_str_is_nocase(verb, "Dispatched")) {
        read_dispatch(reader, text);
    } else if (jm_str_is(verb, "Done") || jm_str_is(verb, "Exited") ||
               jm_str_is(verb, "Completed")) {
        read_end(reader, verb, text);
    } else if (jm_str_starts(verb, "Parameters") &&
               (text = jm_lsf_between(text, "requirement changes to", ";")).p) {
        keep(reader, JM_LSF_COMBINED, text);
    }
}

/* Limits are a line of names above a line of values, each a number and then words. */
static int memlimit_position(struct jm_str names)
{
    int position = 1;

    for (struct jm_str name; jm_str_word(&names, &name); position++)
        if (jm_str_is(name, "MEMLIMIT"))
            return position;
    return 0;
}

static struct jm_str value_at(struct jm_str values, int position)
{
    for (struct jm_str word, unit; jm_str_word(&values, &word);) {
        if (!jm_is_digit(word.p[0]) || --position != 0)
            continue;
        bool has_unit = jm_str_word(&values, &unit) && !jm_is_digit(unit.p[0]);
        return has_unit ? jm_str_range(word.p, jm_str_end(unit)) : word;
    }
    return (struct jm_str){0};
}

static void read_paragraph(struct reader *reader, struct jm_str text)
{
    const char *colon;

    if (reader->limit_position) {
        keep(reader, JM_LSF_MEMLIMIT, value_at(text, reader->limit_position));
        reader->limit_position = 0;
    } else if (reader->accounts_follow) {
        read_accounts(reader, text);
        reader->accounts_follow = false;
    } else if (jm_str_starts(text, "CPU_T ")) {
        reader->accounts_follow = true;
    } else if (jm_lsf_is_long_form(text)) {
        start_job(reader, text);
    } else if (jm_str_starts(text, "MAX MEM:")) {
        keep(reader, JM_LSF_MAX_MEM, jm_str_trim(jm_lsf_between(text, ":", ";")));
    } else if (jm_str_starts(text, "Combined:")) {
        keep(reader, JM_LSF_COMBINED, jm_str_trim(jm_str_after(text, strlen("Combined:"))));
    } else if (jm_str_starts(text, "Effective:")) {
        keep(reader, JM_LSF_EFFECTIVE, jm_str_trim(jm_str_after(text, strlen("Effective:"))));
    } else if (jm_str_ends(text, "LIMIT")) {
        reader->limit_position = memlimit_position(text);
    } else if ((colon = jm_str_find(text, ": "))) {
        read_event(reader, jm_str_trim(jm_str_range(colon + 1, jm_str_end(text))));
    }
}

static size_t indentation(struct jm_str line)
{
    size_t blanks = 0;

    while (blanks < line.n && line.p[blanks] == ' ')
        blanks++;
    return blanks;
}

void jm_lsf_read_long_form(struct jm_listing *listing)
{
    struct reader reader = {.listing = listing};
    struct jm_buf paragraph = {0};
    size_t margin = indentation(listing->mark); /* of text that was pasted */

    for (bool more = true; more;) {
        struct jm_str line = {0};
        more = jm_input_line(listing->in, &line);
        size_t blanks = indentation(line);
        if (blanks >= margin + INDENT && paragraph.n < JM_MAX_ITEM_BYTES) {
            blanks = margin + (blanks >= margin + INDENT_WITH_YEAR ? INDENT_WITH_YEAR : INDENT);
            jm_buf_add(&paragraph, jm_str_after(line, blanks));
            continue;
        }
        struct jm_str text = jm_str_trim(jm_buf_str(&paragraph));
        if (text.n)
            read_paragraph(&reader, text);
        paragraph.n = 0;
        jm_buf_add(&paragraph, line);
    }
    end_job(&reader);
    jm_arena_release(&reader.arena);
    jm_buf_release(&paragraph);
}
