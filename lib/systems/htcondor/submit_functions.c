/* The functions of a submit file whose value does not depend on where or when it is submitted. */
#include "systems/htcondor/submit_file.h"

enum { WIDEST_NUMBER = 64 };

static bool has_only(struct jm_str text, const char *letters)
{
    while (text.n && strchr(letters, text.p[0]))
        text = jm_str_after(text, 1);
    return !text.n;
}

bool jm_sub_is_function(struct jm_str name)
{
    static const char *const names[] = {"INT",    "REAL",   "STRING",   "EVAL",
                                        "CHOICE", "SUBSTR", "BASENAME", "DIRNAME"};

    for (size_t i = 0; i < JM_LENGTH(names); i++)
        if (jm_str_is(name, names[i]))
            return true;
    return jm_str_starts(name, "F") && has_only(jm_str_after(name, 1), "fpduwnxbqa");
}

/* $F with some of the letters p (the directory), n (the name) and x (the extension). */
static bool add_file_parts(struct jm_buf *out, struct jm_str letters, struct jm_str path)
{
    const char *end = jm_str_end(path), *slash = memrchr(path.p, '/', path.n);
    const char *name = slash ? slash + 1 : path.p, *dot = memrchr(name, '.', (size_t)(end - name));

    if (!has_only(letters, "pnx") || (letters.n == 2 && !jm_str_chr(letters, 'n')) ||
        jm_str_starts(path, "\"") || jm_str_chr(path, '\\') || dot == name)
        return false;
    dot = dot ? dot : end;
    if (!letters.n || jm_str_chr(letters, 'p'))
        jm_buf_add(out, jm_str_range(path.p, name));
    if (!letters.n || jm_str_chr(letters, 'n'))
        jm_buf_add(out, jm_str_range(name, dot));
    if (!letters.n || jm_str_chr(letters, 'x'))
        jm_buf_add(out, jm_str_range(dot, end));
    return true;
}

/* FORMAT is absent, or as %d, %5d or %05d. */
static bool add_integer(struct jm_buf *out, int64_t number, struct jm_str format)
{
    struct jm_str digits = {0};
    int64_t width = 0;

    format = jm_str_trim(format);
    if (format.n) {
        digits = jm_leading_number(jm_str_after(format, 1));
        if (format.p[0] != '%' || !jm_str_is(jm_str_after(format, 1 + digits.n), "d"))
            return false;
    }
    if (number == JM_UNSET || (digits.n && (!jm_str_int(digits, &width) || width > WIDEST_NUMBER)))
        return false;
    jm_buf_printf(out, jm_str_starts(digits, "0") ? "%0*" PRId64 : "%*" PRId64, (int)width, number);
    return true;
}

static bool add_choice(struct jm_buf *out, int64_t index, struct jm_str list)
{
    for (struct jm_str item; index >= 0 && jm_str_cut(&list, ',', &item); index--) {
        if (!index) {
            jm_buf_add(out, jm_str_trim(item));
            return true;
        }
    }
    return false;
}

bool jm_sub_call(struct jm_buf *out, struct jm_str name, struct jm_str value,
                 struct jm_str arguments)
{
    if (jm_str_is(name, "INT"))
        return add_integer(out, jm_sub_integer(value), arguments);
    if (jm_str_is(name, "CHOICE"))
        return !jm_str_chr(arguments, '$') && add_choice(out, jm_sub_integer(value), arguments);
    if (arguments.p)
        return false;
    if (jm_str_is(name, "BASENAME") || jm_str_is(name, "DIRNAME"))
        return add_file_parts(out, jm_str_of(name.p[0] == 'B' ? "nx" : "p"), value);
    return name.p[0] == 'F' && add_file_parts(out, jm_str_after(name, 1), value);
}
