/* jm-mem --learn: an LSF site's settings, from its job reports. */
#include "usage/usage.h"

#include "base/out.h"
#include "record/write.h"
#include "systems/lsf/report.h"

static enum jm_status learn_from(const char *path, const char *bsub_flags,
                                 struct jm_lsf_site_settings *learnt, struct jm_arena *arena)
{
    struct jm_lsf_report report = {0};
    struct jm_input in;
    bool any = false;

    jm_input_open(&in, path, NULL);
    for (; jm_lsf_report_next(&report, &in); any = true) {
        jm_lsf_flags_read(&report.flags, jm_str_of(bsub_flags));
        if (report.job.cpus == JM_UNSET && report.flags.tasks)
            report.job.cpus = report.flags.tasks;
        jm_lsf_learn(learnt, &report, arena);
    }
    if (!any && !in.faults)
        jm_input_fault(&in, 0, 0, "no LSF job report here; give the file that bsub -o wrote");
    jm_lsf_report_release(&report);
    return jm_input_close(&in);
}

static void print_site_settings(const char *name, const struct jm_lsf_site_settings *learnt,
                                bool is_complete, bool as_record)
{
    json_t *settings = jm_must(json_pack("{ssss*ss*ss*}", "type", "lsf", "reserve", learnt->reserve,
                                         "enforce", learnt->enforce, "unit", learnt->unit));

    if (as_record) {
        jm_record_begin(&jm_out, "settings");
        jm_record_nested(&jm_out, "settings", settings);
        jm_record_list(&jm_out, "findings", &learnt->findings);
        jm_record_text(&jm_out, "probe", is_complete ? NULL : jm_lsf_probe);
        jm_record_end(&jm_out);
        return;
    }
    for (size_t i = 0; i < learnt->findings.count; i++)
        jm_say("%s", learnt->findings.items[i]);
    if (json_object_size(settings) > 1) {
        jm_say("put this in ~/.config/jm/config.json:");
        jm_buf_puts(&jm_out, "{\"targets\":{");
        jm_json_string(&jm_out, jm_str_of(name));
        jm_buf_putc(&jm_out, ':');
        jm_json_value(&jm_out, settings);
        jm_buf_puts(&jm_out, "}}\n");
    }
    if (!is_complete) {
        jm_say("to find the missing settings, run this job, then jm-mem --learn probe.out:");
        jm_buf_puts(&jm_out, jm_lsf_probe);
    }
    json_decref(settings);
}

enum jm_status jm_flags_learn(const char *name, const struct jm_list *files, const char *bsub_flags,
                              bool as_record)
{
    struct jm_lsf_site_settings learnt = {0};
    struct jm_arena arena = {0};
    enum jm_status status = JM_OK;

    for (size_t i = 0; i < files->count; i++)
        status = jm_worse(status, learn_from(files->items[i], bsub_flags, &learnt, &arena));
    bool is_complete = learnt.reserve && learnt.enforce;
    if (learnt.findings.count)
        print_site_settings(name, &learnt, is_complete, as_record);
    jm_arena_release(&arena);
    return jm_worse(status, is_complete ? JM_OK : JM_NO);
}
