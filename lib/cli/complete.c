#include "cli/complete.h"

#include "base/out.h"
#include "base/term.h"
#include "cli/cli.h"

static struct jm_completion *offers;
static size_t offer_count;

void jm_cli_offer(struct jm_completion completion)
{
    offers = jm_arena_grow(&jm_cli_arena, offers, offer_count, sizeof *offers);
    offers[offer_count++] = completion;
}

static const struct jm_completion *find_offer(const char *option)
{
    for (size_t i = 0; i < offer_count; i++)
        if (strcmp(offers[i].option, option) == 0)
            return &offers[i];
    return NULL;
}

static bool is_last(const struct argp_option *option)
{
    return !option || (!option->name && !option->key && !option->doc);
}

/* The option that WORD, such as --grid or -T, names. */
static const struct argp_option *find_option(const struct argp *argp, const char *word)
{
    const struct argp_option *found = NULL;

    for (const struct argp_option *option = argp->options; !is_last(option); option++)
        if (option->name && word[0] == '-' && word[1] &&
            (word[1] == '-' ? strcmp(word + 2, option->name) == 0
                            : word[1] == option->key && !word[2]))
            return option;
    for (const struct argp_child *child = argp->children; !found && child && child->argp; child++)
        found = find_option(child->argp, word);
    return found;
}

static void print_option(const char *name, const char *help, const char *typed)
{
    const char *word = jm_arena_printf(&jm_cli_arena, "--%s", name);

    if (jm_str_starts(jm_str_of(word), typed))
        jm_buf_printf(&jm_out, "%s\t%s\n", word, help ? help : "The same as another option");
}

static void print_options(const struct argp *argp, const char *typed)
{
    for (const struct argp_option *option = argp->options; !is_last(option); option++)
        if (option->name && !(option->flags & (OPTION_HIDDEN | OPTION_DOC)))
            print_option(option->name, option->doc, typed);
    for (const struct argp_child *child = argp->children; child && child->argp; child++)
        print_options(child->argp, typed);
}

/* In "id,to" or "+to", only the last name is being typed. */
static void print_values(const struct jm_completion *offer, const char *typed)
{
    const char *comma = strrchr(typed, ','), *last = comma ? comma + 1 : typed + (*typed == '+');
    struct jm_list values = {0};

    jm_list_split(&values, &jm_cli_arena, jm_str_of(offer->words));
    if (offer->list)
        offer->list(&values, &jm_cli_arena);
    for (size_t i = 0; i < values.count; i++) {
        if (strncasecmp(values.items[i], last, strlen(last)) != 0)
            continue;
        jm_buf_add(&jm_out, jm_str_range(typed, last));
        jm_buf_visible(&jm_out, jm_str_of(values.items[i]));
        jm_buf_putc(&jm_out, '\n');
    }
}

/* What else to offer for the operand or value that --help calls NAME, which may be NULL. */
static const char *kind_of(const char *name)
{
    if (jm_str_has_any(jm_str_of(name), (const char *[]){"FILE", "PROGRAM", NULL}))
        return "files";
    return jm_str_find(jm_str_of(name), "DIR") ? "dirs" : "nothing";
}

void jm_cli_complete(const struct argp *argp, const char *previous, const char *current)
{
    const struct argp_option *option = find_option(argp, previous);
    const struct jm_completion *offer = find_offer(option && option->arg ? option->name : "");

    if (option && option->arg) {
        jm_buf_printf(&jm_out, "%s\n", kind_of(option->arg));
        if (offer)
            print_values(offer, current);
    } else if (*current == '-') {
        jm_buf_puts(&jm_out, "nothing\n");
        print_options(argp, current);
        print_option("help", "Describe the options", current);
        print_option("version", "Print the version", current);
    } else {
        jm_buf_printf(&jm_out, "%s\n", offer ? offer->words : kind_of(argp->args_doc));
    }
}
