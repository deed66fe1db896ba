#include "memory/read.h"

#include "memory/formats.h"
#include "memory/rows.h"
#include "slurm/listing.h"

/* Lines that are not recognised are kept up to this, in case they turn out to be sizes. */
enum { MOST_KEPT = 1 << 20 };

/* What the whole lines among the pending bytes look like. */
struct survey {
    size_t offset, lines;                   /* how far they have been looked at */
    const struct jm_listing_format *format; /* the first that was recognised */
    size_t format_offset, format_lines;     /* what precedes the line that was */
    size_t sizes, others;                   /* before it, lines that are sizes, and unknown ones */
    size_t other_line;                      /* the first unknown one, for the message */
    char other_text[64];
};

static void survey_line(struct survey *survey, struct jm_str line, size_t number)
{
    if (!survey->format && jm_sizes_resemble(line)) {
        survey->sizes++;
        return;
    }
    for (const struct jm_listing_format *format = jm_listing_formats; format->read; format++) {
        if ((survey->format && !format->outranks) || !format->recognises(line))
            continue;
        survey->format = format;
        survey->format_offset = survey->offset;
        survey->format_lines = survey->lines;
        return;
    }
    if (survey->format || jm_listing_is_remark(line))
        return;
    survey->others++;
    if (!survey->other_line) {
        survey->other_line = number;
        snprintf(survey->other_text, sizeof survey->other_text, "%.*s", JM_STR_ARG(line));
    }
}

static void survey_pending(struct survey *survey, const struct jm_input *in)
{
    struct jm_str pending = jm_input_pending(in);

    while (survey->offset < pending.n) {
        const char *start = pending.p + survey->offset, *end = start + strcspn(start, "\r\n");
        struct jm_str line = jm_str_range(start, end);
        line = jm_str_trim(jm_str_after(line, jm_str_starts(line, JM_BOM) ? strlen(JM_BOM) : 0));
        /* JSON may be one endless line. */
        if (!*end && !in->ended && !(line.n > 2 && jm_listing_is_json(line)))
            return;
        if (line.n)
            survey_line(survey, line, in->line + survey->lines + 1);
        survey->offset = (size_t)(end - pending.p) + (*end != '\0');
        survey->lines += *end == '\n' || (*end == '\r' && end[1] != '\n');
    }
}

static bool holds_sizes(const struct survey *survey, const struct jm_input *in)
{
    return !survey->format && !in->line && survey->sizes && survey->sizes >= survey->others;
}

/* Look at IN until it is known what it holds. */
static struct survey recognise(struct jm_input *in)
{
    struct survey survey = {0};

    for (bool more = true;; more = jm_input_more(in, JM_MAX_ITEM_BYTES, "line")) {
        if (in->broken)
            return (struct survey){0};
        survey_pending(&survey, in);
        if (!more || survey.format || holds_sizes(&survey, in))
            return survey;
        if (survey.offset > MOST_KEPT) {
            jm_input_take(in, survey.offset, survey.lines);
            survey.offset = survey.lines = 0;
        }
    }
}

static void read_recognised(const struct jm_memory_reader *reader, struct jm_listing *listing)
{
    struct jm_input *in = listing->in;
    struct survey survey = recognise(in);

    if (survey.format) {
        if (!survey.format->picks_lines)
            jm_input_take(in, survey.format_offset, survey.format_lines);
        survey.format->read(listing);
    } else if (holds_sizes(&survey, in)) {
        jm_sizes_read(&reader->sizes, in);
    } else if (survey.others) {
        jm_input_fault(in, survey.other_line, 0,
                       "'%s' is no size, and no heading or record of a scheduler's follows; for "
                       "rows without a heading, give their format with --columns",
                       survey.other_text);
    }
}

void jm_memory_read(const struct jm_memory_reader *reader, struct jm_input *in)
{
    struct jm_listing listing = {in, reader->per, &reader->lsf_site, reader->emit, reader->context};

    if (reader->layout)
        jm_rows_read_as(&listing, reader->layout);
    else
        read_recognised(reader, &listing);
    jm_listing_finish(&listing);
}

enum jm_status jm_memory_read_squeue(const struct jm_memory_reader *reader,
                                     const struct jm_list *arguments)
{
    struct jm_arena arena = {0};
    struct jm_list argv = {0};
    struct jm_input in;

    jm_list_add(&argv, &arena, "squeue");
    jm_list_add(&argv, &arena, "--Format=" JM_SQUEUE_FORMAT);
    for (size_t i = 0; i < arguments->count; i++)
        jm_list_add(&argv, &arena, arguments->items[i]);
    setenv("SLURM_BITSTR_LEN", "0", 1); /* or a long list of waiting tasks is cut */
    unsetenv("SQUEUE_FORMAT");
    unsetenv("SQUEUE_FORMAT2");

    /* The layout is given too, in case the arguments turn the heading off. */
    struct jm_layout layout;
    struct jm_memory_reader with_layout = *reader;
    jm_layout_from_format(&layout, JM_SQUEUE_FORMAT, &(struct jm_error){0});
    with_layout.layout = &layout;
    jm_input_open_command(&in, argv.items);
    jm_memory_read(&with_layout, &in);
    enum jm_status status = jm_input_close(&in);
    jm_arena_release(&arena);
    return status;
}
