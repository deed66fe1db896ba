/* Telling other languages from DIRAC's JDL, some of which use the same file ending. */
#include "jdl/parser.h"

#include <fnmatch.h>

enum { LINES_READ = 400, PATTERNS = 8 };

/* A language is recognised by how many of its patterns some line matches, whatever its case. One
 * that needs several shares DIRAC's syntax; the others are ruled out by a statement for Executable.
 */
static const struct {
    const char *name;
    int needed;
    const char *patterns[PATTERNS];
} languages[] = {
    {"a script with no #SBATCH or #BSUB directive (jm-submit runs one with --exec)",
     1,
     {"#!/*", "#! /*", "#PBS *"}},
    {"a JAliEn JDL",
     2,
     {"TTL[ =]*", "Packages[ =]*", "JobTag[ =]*", "InputDataCollection[ =]*", "OutputDir[ =]*",
      "*\"LF:*", "SplitArguments[ =]*"}},
    {"a JHipster model", 1, {"entity [a-z]*[!;]", "application {*", "relationship *{*"}},
    {"an ARC xRSL file", 1, {"&*(*=*)*", "(executable*=*)*"}},
    {"JSON with other text before it", 1, {"{\"kind\":*"}},
    {"XML or HTML", 1, {"<[?]xml*", "<!doctype*", "<html*"}},
};

const char *jm_other_language(struct jm_str text)
{
    bool matched[JM_LENGTH(languages)][PATTERNS] = {0};
    int scores[JM_LENGTH(languages)] = {0};
    bool has_executable = false;
    struct jm_str line;
    char start[200];

    if (jm_str_starts(jm_str_trim(text), "{"))
        return "JSON or a Python dictionary (jm-normalize --to jdl converts jobs)";
    for (int count = 0; count < LINES_READ && jm_str_cut(&text, '\n', &line); count++) {
        line = jm_str_trim(line);
        if (line.n >= sizeof start)
            continue;
        snprintf(start, sizeof start, "%.*s", JM_STR_ARG(line));
        has_executable |= fnmatch("*Executable*=*;*", start, FNM_CASEFOLD) == 0 && *start != '#';
        for (size_t i = 0; i < JM_LENGTH(languages); i++) {
            for (size_t p = 0; p < PATTERNS && languages[i].patterns[p]; p++) {
                if (!matched[i][p] && fnmatch(languages[i].patterns[p], start, FNM_CASEFOLD) == 0) {
                    matched[i][p] = true;
                    scores[i]++;
                }
            }
        }
    }
    for (size_t i = 0; i < JM_LENGTH(languages); i++)
        if (scores[i] >= languages[i].needed && (!has_executable || languages[i].needed > 1))
            return languages[i].name;
    return NULL;
}
