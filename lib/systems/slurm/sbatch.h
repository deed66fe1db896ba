/* Scripts with #SBATCH lines, read as sbatch reads them. */
#ifndef JM_SYSTEMS_SLURM_SBATCH_H
#define JM_SYSTEMS_SLURM_SBATCH_H

#include "script/script.h"

#define RULE JM_DECLARE_RULE
#include "systems/slurm/rules.def"
#undef RULE

extern const struct jm_language jm_sbatch_language;
extern const struct jm_rule *const jm_sbatch_rules[];

/* The rest is for the reader's own files. */

extern const struct jm_script_option jm_sbatch_options[];

/* Add to PART the directives from the word at *INDEX on. True if another part follows. */
bool jm_sbatch_parse(struct jm_script *script, struct jm_script_part *part, size_t *index);

/* For the table of options. Sizes give bytes and times seconds, rounded as Slurm does. */
void jm_sbatch_read_size(struct jm_script *script, struct jm_directive *directive);
void jm_sbatch_read_time(struct jm_script *script, struct jm_directive *directive);
void jm_sbatch_read_nodes(struct jm_script *script, struct jm_directive *directive);
void jm_sbatch_read_gres(struct jm_script *script, struct jm_directive *directive);
void jm_sbatch_read_gpus(struct jm_script *script, struct jm_directive *directive);
void jm_sbatch_read_array(struct jm_script *script, struct jm_directive *directive);
void jm_sbatch_read_choice(struct jm_script *script, struct jm_directive *directive);
void jm_sbatch_read_mail(struct jm_script *script, struct jm_directive *directive);
void jm_sbatch_read_dependency(struct jm_script *script, struct jm_directive *directive);

/* Set the array of SCRIPT's job from a sound --array. */
void jm_sbatch_set_array(struct jm_script *script, const struct jm_directive *directive);

/* Fill in what PART asks for: JOB's tasks, nodes, CPUs, GPUs and memory. */
void jm_sbatch_total(const struct jm_script_part *part, struct jm_job *job);

/* Flag what is wrong with PART's options taken together, which gave JOB. */
void jm_sbatch_check_request(struct jm_script *script, const struct jm_script_part *part,
                             const struct jm_job *job);

/* Flag the lines for other schedulers that sbatch reads too. What they override is not known, so
 * those directives become faulty. */
void jm_sbatch_check_foreign(struct jm_script *script);

/* Flag what will go wrong with the logs and commands of SCRIPT's job. */
void jm_sbatch_check_script(struct jm_script *script);

#endif
