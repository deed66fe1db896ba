#include "record/skim.h"

#include "record/scan.h"

/* What the map of keys points to. */
static char kept_key, list_key;

/* One pass over an object, which copies all but the unwanted members. */
struct pass {
    struct jm_skim *skim;
    const char *at;
    const char *uncopied; /* the start of what is to be kept and is not yet copied */
    int depth;
    bool at_list; /* it has stopped just inside the list that is to be unwrapped */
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

/* Leave out the rest of the member that PASS is in. */
static enum jm_extent drop_member(struct pass *pass)
{
    enum jm_extent extent = jm_scan_skip_value(&pass->at, pass->depth);

    if (*pass->at == ',')
        pass->at++;
    else
        drop_final_comma(&pass->skim->kept);
    pass->uncopied = pass->at;
    return extent;
}

/* Go past the string at PASS->at. If it is an unwanted key, drop its member. */
static enum jm_extent pass_string(struct pass *pass)
{
    struct jm_skim *skim = pass->skim;
    const char *quote = pass->at, *end = jm_scan_string_end(quote);

    pass->at = end + (*end != '\0');
    if (!jm_scan_mark(&pass->at, ':'))
        return JM_JSON_WHOLE;
    const void *meaning = jm_map_get(&skim->keys, jm_str_range(quote + 1, end));
    if (meaning == &kept_key)
        return JM_JSON_WHOLE;
    jm_buf_add(&skim->kept, jm_str_trim(jm_str_range(pass->uncopied, quote)));
    bool may_unwrap = meaning == &list_key && pass->depth == 1 && !skim->in_array;
    pass->at_list = may_unwrap && jm_scan_mark(&pass->at, '[');
    return pass->at_list ? JM_JSON_WHOLE : drop_member(pass);
}

/* Go to the end of the object, or to the start of its list. */
static enum jm_extent pass_object(struct pass *pass)
{
    for (;;) {
        pass->at += strcspn(pass->at, "\"{}[]");
        char c = *pass->at;
        if (!c)
            return JM_JSON_UNFINISHED;
        if (c == '"') {
            enum jm_extent extent = pass_string(pass);
            if (extent != JM_JSON_WHOLE || pass->at_list)
                return extent;
            continue;
        }
        pass->at++;
        pass->depth += c == '{' || c == '[' ? 1 : -1;
        if (pass->depth > JM_MAX_DEPTH)
            return JM_JSON_TOO_DEEP;
        if (!pass->depth) {
            jm_buf_add(&pass->skim->kept, jm_str_range(pass->uncopied, pass->at));
            return JM_JSON_WHOLE;
        }
    }
}

/* The keys that follow a wrapper's list make an object of their own. */
static enum jm_extent pass_rest_of_wrapper(struct pass *pass)
{
    jm_buf_putc(&pass->skim->kept, '{');
    pass->depth = 1;
    enum jm_extent extent = drop_member(pass);
    return extent == JM_JSON_WHOLE ? pass_object(pass) : extent;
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
        if (!strchr(skim->in_array ? ",]" : "[", c))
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
    enum jm_extent extent;
    struct pass pass;

    do {
        const char *start = jm_input_pending(skim->in).p;
        pass = (struct pass){skim, start, start};
        skim->kept.n = 0;
        extent = is_rest ? pass_rest_of_wrapper(&pass) : pass_object(&pass);
    } while (extent == JM_JSON_UNFINISHED && jm_input_more(skim->in, JM_MAX_ITEM_BYTES, "record"));
    if (extent == JM_JSON_TOO_DEEP)
        return give_up(skim, "the JSON is nested deeper than the limit of 32");
    if (extent != JM_JSON_WHOLE)
        return give_up(skim, "the JSON is cut: this object has no closing }");
    skim->line = skim->in->line + 1;
    skim->is_wrapper = is_rest || pass.at_list;
    skim->in_wrapper &= !is_rest;
    if (pass.at_list) {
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
