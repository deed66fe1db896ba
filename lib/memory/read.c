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
    struct jm_str mark;                     /* the line that was */
    size_t mark_offset, mark_lines;         /* what precedes it */
    size_t sizes, words,
        others;          /* lines before it: sizes, lone words that may be bad ones, others */
    size_t unknown_line; /* the first that is no size, for the message */
    char unknown_text[48];
};

static bool is_lone_word(struct jm_str line)
{
    for (size_t i = 0; i < line.n; i++)
        if (!jm_is_letter(line.p[i]) && !jm_is_digit(line.p[i]) && line.p[i] != '.')
            return false;
    return true;
}

static void survey_line(struct survey *survey, struct jm_str whole, size_t number)
{
    struct jm_str line = jm_str_trim(whole);

    if (!survey->format && jm_sizes_resemble(line)) {
        survey->sizes++;
        return;
    }
    for (const struct jm_listing_format *format = jm_listing_formats; format->read; format++) {
        if ((survey->format && !format->outranks) || !format->recognises(line))
            continue;
        survey->format = format;
        survey->mark = whole;
        survey->mark_offset = survey->offset;
        survey->mark_lines = survey->lines;
        return;
    }
    if (survey->format || jm_listing_is_remark(line))
        return;
    ++*(is_lone_word(line) ? &survey->words : &survey->others);
    if (!survey->unknown_line) {
        survey->unknown_line = number;
        snprintf(survey->unknown_text, sizeof survey->unknown_text, "%.*s", JM_STR_ARG(line));
    }
}

static void survey_pending(struct survey *survey, const struct jm_input *in)
{
    struct jm_str pending = jm_input_pending(in);

    while (survey->offset < pending.n) {
        const char *start = pending.p + survey->offset, *end = start + strcspn(start, "\r\n");
        struct jm_str line = jm_str_range(start, end);
        line = jm_str_after(line, jm_str_starts(line, JM_BOM) ? strlen(JM_BOM) : 0);
        struct jm_str text = jm_str_trim(line);
        /* An unfinished line waits, but JSON may be one endless line. */
        if (!*end && !in->ended && !(text.n > 2 && jm_listing_is_json(text)))
            return;
        if (text.n)
            survey_line(survey, line, in->line + survey->lines + 1);
        survey->offset = (size_t)(end - pending.p) + (*end != '\0');
        survey->lines += *end == '\n' || (*end == '\r' && end[1] != '\n');
    }
}

static bool holds_sizes(const struct survey *survey, const struct jm_input *in)
{
    if (survey->format || in->line)
        return false;
    if (in->ended && survey->words && !survey->others)
        return true;
    return survey->sizes && survey->sizes >= survey->others;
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
        if (survey.format->needs_all && in->line)
            jm_input_fault(in, 1, 0,
                           "%zu lines are too far above the heading to be read; put it first",
                           in->line);
        if (survey.format->starts_at_mark)
            jm_input_take(in, survey.mark_offset, survey.mark_lines);
        listing->mark = survey.mark;
        survey.format->read(listing);
    } else if (holds_sizes(&survey, in)) {
        jm_sizes_read(&reader->sizes, in);
    } else if (strstr(survey.unknown_text, "\xC2\xA0")) {
        jm_input_fault(in, survey.unknown_line, 0,
                       "no-break spaces, as a web page has them; replace them with blanks");
    } else if (survey.unknown_line) {
        jm_input_fault(in, survey.unknown_line, 0,
                       "'%s' is no size and no listing that jm knows; if it is a row without a "
                       "heading, give its format with --columns",
                       survey.unknown_text);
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
    struct jm_input in;
    struct jm_listing listing = {&in, reader->per, &reader->lsf_site, reader->emit,
                                 reader->context};

    return jm_slurm_read_squeue(&listing, arguments);
}
