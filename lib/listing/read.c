/* Telling sizes, and each form of listing, apart by the first lines. */
#include "listing/layout.h"

/* Lines that are not recognised are kept up to this, in case they turn out to be sizes. */
enum { MOST_KEPT = 1 << 20 };

/* What the whole lines among the pending bytes look like. */
struct survey {
    const struct jm_listing *listing;
    size_t offset, lines;                   /* how far they have been looked at */
    const struct jm_listing_format *format; /* the first that was recognised */
    struct jm_str mark;                     /* the line that showed it */
    size_t mark_offset, mark_lines;         /* what precedes it */
    size_t sizes, words, others; /* counts of the lines before it; a word may be a bad size */
    size_t unknown_line;         /* the first that is no size, for the message */
    char unknown_text[48];
};

static bool is_lone_word(struct jm_str line)
{
    for (size_t i = 0; i < line.n; i++)
        if (!jm_is_letter(line.p[i]) && !jm_is_digit(line.p[i]) && line.p[i] != '.')
            return false;
    return true;
}

/* Whether LINE, which is trimmed and not empty, was probably meant as a size. */
static bool resembles_size(struct jm_str line)
{
    size_t i = line.p[0] == '-', commas = 0, start = i;

    if (jm_str_find(line, "mem=") && jm_is_letter(line.p[0]) && !jm_str_chr(line, ' '))
        return !jm_str_chr(line, '|');
    for (; i < line.n && (jm_is_digit(line.p[i]) || line.p[i] == '.' || line.p[i] == ','); i++)
        commas += line.p[i] == ',';
    if (i == start || commas > 1)
        return false;
    struct jm_str unit = jm_str_trim(jm_str_after(line, i));
    for (i = 0; i < unit.n; i++)
        if (!jm_is_letter(unit.p[i]))
            return false;
    return true;
}

bool jm_listing_is_remark(const struct jm_listing *listing, struct jm_str line)
{
    for (size_t i = 0; listing->dialects[i]; i++)
        for (const char *const *remark = listing->dialects[i]->remarks; *remark; remark++)
            if (jm_str_starts(line, *remark))
                return true;
    return jm_str_starts(line, "#");
}

/* Whether LINE has WORD, and not as a part of a longer name. */
static bool has_word(struct jm_str line, const char *word)
{
    const char *at = jm_str_find(line, word), *end = at ? at + strlen(word) : NULL;

    if (!at || (at > line.p && (jm_is_letter(at[-1]) || at[-1] == '_')))
        return false;
    return end == jm_str_end(line) || !jm_is_letter(end[-1]) ||
           !(jm_is_letter(*end) || *end == '_');
}

static const char *name_among(const struct jm_foreign_form *forms, struct jm_str line)
{
    for (; forms->name; forms++)
        if (has_word(line, forms->word) && (!forms->other || has_word(line, forms->other)))
            return forms->name;
    return NULL;
}

/* If LINE belongs to output that jm does not read, its name; and in *ADVICE what to give instead.
 */
static const char *foreign_name(const struct jm_listing *listing, struct jm_str line,
                                const char **advice)
{
    static const struct jm_foreign_form of_others[] = {
        {"the qstat of PBS", "Job", "Time Use"},
        {"the qstat of PBS", "Job Id: "},
        {"the qstat of Grid Engine", "job-ID", "prior"},
        {"the qacct of Grid Engine", "qname "},
        {0},
    };

    for (const struct jm_listing_dialect *const *each = listing->dialects; *each; each++) {
        const char *name = name_among((*each)->foreign_forms, line);
        *advice = (*each)->listings;
        if (name)
            return name;
    }
    *advice = "one of the listings named in jm-mem(1)";
    return name_among(of_others, line);
}

static void refuse_foreign(struct jm_listing *listing)
{
    const char *advice, *name = foreign_name(listing, listing->mark, &advice);

    jm_input_fault(listing->in, 0, 0, "this is %s, which jm does not read; give %s", name, advice);
    jm_input_abandon(listing->in);
}

static const struct jm_listing_format foreign = {.read = refuse_foreign};
static const struct jm_listing_format json = {.read = jm_listing_read_json};
static const struct jm_listing_format table = {.read = jm_rows_read};

/* The form that LINE shows, or NULL. Once a form is known, only one that outranks it counts. */
static const struct jm_listing_format *format_of(const struct survey *survey, struct jm_str line)
{
    if (!survey->format && !jm_listing_is_json(line) &&
        foreign_name(survey->listing, line, &(const char *){0}))
        return &foreign;
    for (const struct jm_listing_dialect *const *each = survey->listing->dialects; *each; each++)
        for (const struct jm_listing_format *format = (*each)->formats; format->read; format++)
            if ((!survey->format || format->outranks) && format->recognises(line))
                return format;
    if (survey->format)
        return NULL;
    if (jm_listing_is_json(line))
        return &json;
    return jm_rows_is_heading(survey->listing, line) ? &table : NULL;
}

static void survey_line(struct survey *survey, struct jm_str whole, size_t number)
{
    struct jm_str line = jm_str_trim(whole);

    if (!survey->format && resembles_size(line)) {
        survey->sizes++;
        return;
    }
    const struct jm_listing_format *format = format_of(survey, line);
    if (format) {
        survey->format = format;
        survey->mark = whole;
        survey->mark_offset = survey->offset;
        survey->mark_lines = survey->lines;
        return;
    }
    if (survey->format || jm_listing_is_remark(survey->listing, line))
        return;
    if (is_lone_word(line))
        survey->words++;
    else
        survey->others++;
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
static struct survey recognise(const struct jm_listing *listing)
{
    struct survey survey = {listing};
    struct jm_input *in = listing->in;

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

/* False if the input holds sizes. */
static bool read_recognised(struct jm_listing *listing)
{
    struct jm_input *in = listing->in;
    struct survey survey = recognise(listing);

    if (survey.format) {
        if (survey.format == &table && in->line)
            jm_input_fault(in, 1, 0,
                           "%zu lines are too far above the heading to be read; put it first",
                           in->line);
        if (survey.format == &json)
            jm_input_take(in, survey.mark_offset, survey.mark_lines);
        listing->mark = survey.mark;
        survey.format->read(listing);
    } else if (holds_sizes(&survey, in)) {
        return false;
    } else if (strstr(survey.unknown_text, "\xC2\xA0")) {
        jm_input_fault(in, survey.unknown_line, 0,
                       "this line has no-break spaces, perhaps from a web page; replace them with "
                       "normal spaces");
    } else if (survey.unknown_line) {
        jm_input_fault(in, survey.unknown_line, 0,
                       "'%s' is not a size or a listing that jm knows; if it is a table with no "
                       "heading, give its format with --columns",
                       survey.unknown_text);
    }
    return true;
}

bool jm_listing_read(struct jm_listing *listing)
{
    bool is_listing = true;

    if (listing->layout)
        jm_rows_read(listing);
    else
        is_listing = read_recognised(listing);
    jm_listing_finish(listing);
    return is_listing;
}
