#include "record/skim.h"

#include "record/scan.h"

/* What the map of keys points to. */
static char kept_key, list_key;

enum outcome { WHOLE, AT_LIST, UNFINISHED, TOO_DEEP };

/* One pass over an object, which copies all but the unwanted members. */
struct pass {
    struct jm_skim *skim;
    const char *at;
    const char *uncopied; /* the start of what is to be kept and is not yet copied */
    int depth;
    int dropping; /* the depth of the object whose member is being dropped; else 0 */
};

void jm_skim_keep(struct jm_skim *skim, const char *key)
{
    *jm_map_slot(&skim->keys, &skim->arena, jm_str_of(key)) = &kept_key;
}

void jm_skim_unwrap(struct jm_skim *skim, const char *key)
{
    *jm_map_slot(&skim->keys, &skim->arena, jm_str_of(key)) = &list_key;
}

/* A dropped member takes the comma after it along; the last one must take the comma before. */
static void drop_final_comma(struct jm_buf *kept)
{
    kept->n -= jm_str_ends(jm_buf_str(kept), ",");
}

/* Pass the string at PASS->at. True if it is the key of a list, whose bracket is then passed too.
 */
static bool pass_string(struct pass *pass)
{
    const char *quote = pass->at, *end = jm_scan_string_end(quote);

    pass->at = end + (*end != '\0');
    if (pass->dropping || *jm_scan_blanks(pass->at) != ':')
        return false;
    const void *meaning = jm_map_get(&pass->skim->keys, jm_str_range(quote + 1, end));
    if (meaning == &kept_key)
        return false;
    jm_buf_add(&pass->skim->kept, jm_str_trim(jm_str_range(pass->uncopied, quote)));
    pass->dropping = pass->depth;
    if (meaning != &list_key || pass->depth > 1 || pass->skim->in_array)
        return false;
    const char *value = jm_scan_blanks(jm_scan_blanks(pass->at) + 1);
    pass->at = value + (*value == '[');
    return *value == '[';
}

static enum outcome pass_object(struct pass *pass)
{
    struct jm_buf *kept = &pass->skim->kept;

    for (;;) {
        pass->at += strcspn(pass->at, "\"{}[],");
        char c = *pass->at;
        if (!c)
            return UNFINISHED;
        if (c == '"') {
            if (pass_string(pass))
                return AT_LIST;
            continue;
        }
        if (c == '{' || c == '[') {
            if (++pass->depth > JM_MAX_DEPTH)
                return TOO_DEEP;
        } else if (pass->dropping == pass->depth) {
            pass->dropping = 0;
            pass->uncopied = pass->at + (c == ',');
            if (c != ',')
                drop_final_comma(kept);
        }
        pass->at++;
        if ((c == '}' || c == ']') && --pass->depth == 0) {
            jm_buf_add(kept, jm_str_range(pass->uncopied, pass->at));
            return WHOLE;
        }
    }
}

static bool give_up(struct jm_skim *skim, const char *why)
{
    if (!skim->in->broken)
        jm_input_fault(skim->in, skim->in->line + 1, 0, "%s", why);
    jm_input_abandon(skim->in);
    skim->in_array = skim->in_wrapper = false;
    return false;
}

/* Take what stands before the next object, or before the rest of a wrapper. False at the end. */
static bool find_object(struct jm_skim *skim)
{
    for (struct jm_str start; (start = jm_input_peek(skim->in, 1)).n;) {
        char c = start.p[0];
        jm_input_take_until(skim->in, start.p);
        if (c == '{')
            return true;
        if (skim->in_array ? c != ',' && c != ']' : c != '[')
            return give_up(skim, "bad JSON: an object must start here, with {");
        jm_input_take(skim->in, 1, 0);
        skim->in_array = c != ']';
        if (c == ']' && skim->in_wrapper)
            return true;
    }
    return skim->in_array && give_up(skim, "the JSON is cut: its array has no closing ]");
}

/* Take the next object, leaving what is wanted of it in SKIM->kept. */
static bool take_object(struct jm_skim *skim)
{
    bool is_rest = skim->in_wrapper && !skim->in_array;
    enum outcome outcome;
    struct pass pass;

    do {
        const char *start = jm_input_pending(skim->in).p;
        /* The rest of a wrapper is read as an object whose first member is being dropped. */
        pass = (struct pass){skim, start, start, .depth = is_rest, .dropping = is_rest};
        skim->kept.n = 0;
        jm_buf_puts(&skim->kept, is_rest ? "{" : "");
        outcome = pass_object(&pass);
    } while (outcome == UNFINISHED && jm_input_more(skim->in, JM_MAX_ITEM_BYTES, "record"));
    if (outcome == UNFINISHED)
        return give_up(skim, "the JSON is cut: this object has no closing }");
    if (outcome == TOO_DEEP)
        return give_up(skim, "the JSON is nested deeper than the limit of 32");
    skim->line = skim->in->line + 1;
    skim->is_wrapper = is_rest || outcome == AT_LIST;
    skim->in_wrapper &= !is_rest;
    if (outcome == AT_LIST) {
        drop_final_comma(&skim->kept);
        jm_buf_putc(&skim->kept, '}');
        skim->in_wrapper = skim->in_array = true;
    }
    jm_input_take_until(skim->in, pass.at);
    return true;
}

json_t *jm_skim_next(struct jm_skim *skim)
{
    while (find_object(skim) && take_object(skim)) {
        json_error_t error;
        json_t *object = json_loadb(skim->kept.p, skim->kept.n, JSON_REJECT_DUPLICATES, &error);
        if (object)
            return object;
        jm_input_fault(skim->in, skim->line, 0, "bad JSON in this object: %s", error.text);
    }
    return NULL;
}

void jm_skim_release(struct jm_skim *skim)
{
    jm_arena_release(&skim->arena);
    jm_buf_release(&skim->kept);
}
