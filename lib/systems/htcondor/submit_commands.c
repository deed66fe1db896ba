/* The names in a submit file: its commands, and the user's macros. */
#include "systems/htcondor/submit_file.h"

static const struct jm_sub_command commands[] = {
    {"executable", JM_SUB_PATH, "executable", "cmd"},
    {"arguments", JM_SUB_ARGUMENTS, "arguments", "args"},
    {"environment", JM_SUB_ENVIRONMENT, "environment", "env"},
    {"input", JM_SUB_PATH, NULL, "stdin"},
    {"output", JM_SUB_PATH, "stdout", "stdout"},
    {"error", JM_SUB_PATH, "stderr", "stderr"},
    {"log", JM_SUB_PATH, NULL, "userlog"},
    {"initialdir", JM_SUB_PATH, NULL, "initial_dir,iwd"},
    {"batch_name", JM_SUB_TEXT, "name", "jobbatchname"},
    {"accounting_group", JM_SUB_TEXT, "account"},
    {"getenv", JM_SUB_TEXT, NULL, "get_env"},
    {"request_cpus", JM_SUB_NUMBER, "cpus", "requestcpus"},
    {"request_gpus", JM_SUB_NUMBER, "gpus", "requestgpus"},
    {"request_memory", JM_SUB_MIB, "memory_bytes", "requestmemory"},
    {"request_disk", JM_SUB_KIB, NULL, "requestdisk"},
    {"allowed_execute_duration", JM_SUB_SECONDS, "wall_time_s", "allowedexecuteduration"},
    {"allowed_job_duration", JM_SUB_SECONDS, "wall_time_s", "allowedjobduration"},
    {"priority", JM_SUB_EXPRESSION, NULL, "prio"},
    {"max_retries", JM_SUB_EXPRESSION},
    {"transfer_input_files", JM_SUB_FILES, NULL, "transferinputfiles"},
    {"transfer_output_files", JM_SUB_FILES, NULL, "transferoutputfiles"},
    {"requirements", JM_SUB_EXPRESSION},
    {"rank", JM_SUB_EXPRESSION},
    {"require_gpus", JM_SUB_EXPRESSION},
    {"on_exit_hold", JM_SUB_EXPRESSION},
    {"on_exit_remove", JM_SUB_EXPRESSION},
    {"periodic_hold", JM_SUB_EXPRESSION},
    {"periodic_release", JM_SUB_EXPRESSION},
    {"periodic_remove", JM_SUB_EXPRESSION},
    {"universe", JM_SUB_CHOICE,
     .choices =
         "vanilla,docker,container,local,scheduler,parallel,grid,java,vm,standard,mpi,globus"},
    {"should_transfer_files", JM_SUB_CHOICE, .choices = "YES,NO,IF_NEEDED,TRUE,FALSE"},
    {"when_to_transfer_output", JM_SUB_CHOICE, .choices = "ON_EXIT,ON_EXIT_OR_EVICT,ON_SUCCESS"},
    {"notification", JM_SUB_CHOICE, .choices = "Never,Always,Complete,Error"},
};

/* The commands whose values are not checked. */
static const char other_names[] =
    "accounting_group_user append_files aws_access_key_id_file aws_region "
    "aws_secret_access_key_file batch_extra_submit_args batch_project batch_queue batch_runtime "
    "checkpoint_destination checkpoint_exit_code cloud_label_names concurrency_limits "
    "concurrency_limits_expr container_image container_service_names container_target_dir "
    "copy_to_spool coresize cron_day_of_month cron_day_of_week cron_hour cron_minute cron_month "
    "cron_prep_time cron_window cuda_version dagman_log deferral_prep_time deferral_time "
    "deferral_window delegate_job_gsi_credentials_lifetime description docker_image "
    "docker_network_type docker_override_entrypoint docker_pull_policy dont_encrypt_input_files "
    "dont_encrypt_output_files email_attributes encrypt_execute_directory encrypt_input_files "
    "encrypt_output_files erase_output_and_error_on_restart gpus_maximum_capability "
    "gpus_minimum_capability gpus_minimum_memory gpus_minimum_runtime grid_resource hold "
    "hold_kill_sig image_size jar_files java_vm_args job_ad_information_attrs job_lease_duration "
    "job_machine_attrs job_max_vacate_time keep_claim_idle kill_sig kill_sig_timeout "
    "leave_in_queue load_profile log_xml machine_count manifest manifest_dir match_list_length "
    "max_idle max_job_retirement_time max_materialize max_transfer_input_mb "
    "max_transfer_output_mb next_job_start_delay nice_user noop_job noop_job_exit_code "
    "noop_job_exit_signal notify_user on_exit_hold_reason on_exit_hold_subcode output_destination "
    "periodic_hold_reason periodic_hold_subcode periodic_vacate preserve_relative_paths "
    "public_input_files remote_initialdir remove_kill_sig rendezvousdir retry_request_memory "
    "retry_until run_as_owner scitokens_file shell skip_filechecks skip_if_dataflow stack_size "
    "starter_debug starter_log stream_error stream_input stream_output submit_event_notes "
    "success_exit_code transfer_checkpoint_files transfer_container transfer_error "
    "transfer_executable transfer_input transfer_output transfer_output_remaps transfer_plugins "
    "ulog_execute_attrs use_oauth_services use_scitokens use_x509userproxy want_graceful_removal "
    "want_io_proxy x509userproxy ";

/* Families of commands for clouds and virtual machines, and for a site's own resources. */
static const char families[] = "request_ require_ ec2_ gce_ azure_ arc_ vm_ xen_ cloud_label_";
static const char *const family_marks[] = {"_oauth_", "_container_port", NULL};

static const struct jm_sub_command other = {0}, attribute = {.kind = JM_SUB_ATTRIBUTE};

/* Many commands may also be written as their attributes are, without underscores. */
static bool is_spelling(struct jm_str typed, struct jm_str name)
{
    bool is_joined = !jm_str_chr(typed, '_');
    size_t at = 0;

    for (size_t i = 0; i < name.n; i++)
        if (!(is_joined && name.p[i] == '_') &&
            (at == typed.n || jm_lower(typed.p[at++]) != name.p[i]))
            return false;
    return at == typed.n;
}

static bool starts_nocase(struct jm_str text, struct jm_str prefix)
{
    return text.n > prefix.n && strncasecmp(text.p, prefix.p, prefix.n) == 0;
}

static bool is_other(struct jm_str name)
{
    struct jm_str word;

    for (size_t i = 0; i < JM_LENGTH(commands); i++)
        if (is_spelling(name, jm_str_of(commands[i].name)))
            return true;
    for (struct jm_str rest = jm_str_of(other_names); jm_str_word(&rest, &word);)
        if (is_spelling(name, word))
            return true;
    for (struct jm_str rest = jm_str_of(families); jm_str_word(&rest, &word);)
        if (starts_nocase(name, word))
            return true;
    return jm_str_has_any(name, family_marks);
}

const struct jm_sub_command *jm_sub_command(struct jm_str name)
{
    if (starts_nocase(name, jm_str_of("MY.")))
        return &attribute;
    for (size_t i = 0; i < JM_LENGTH(commands); i++) {
        struct jm_str aliases = jm_str_of(commands[i].aliases), alias;

        if (jm_str_is_nocase(name, commands[i].name))
            return &commands[i];
        while (jm_str_cut(&aliases, ',', &alias))
            if (alias.n == name.n && strncasecmp(alias.p, name.p, name.n) == 0)
                return &commands[i];
    }
    return is_other(name) ? &other : NULL;
}

/* Any other request_NAME may be for a resource that the site defines, such as TPUs. */
static const char *meant_request(const struct jm_sub_file *file, const char *resource)
{
    static const char *const guesses[][2] = {
        {"mem", "memory"}, {"ram", "memory"}, {"cores", "cpus"}, {"threads", "cpus"}};
    static const char *usual[] = {"cpus", "gpus", "memory", "disk"};
    struct jm_str typed = jm_str_of(resource);

    for (size_t i = 0; i < JM_LENGTH(guesses); i++)
        if (strcmp(resource, guesses[i][0]) == 0)
            return guesses[i][1];
    if (typed.n == strlen("cpus") && jm_str_ends(typed, "pus"))
        return NULL;
    return jm_jobfile_nearest(&file->source, &(struct jm_list){usual, JM_LENGTH(usual)}, typed);
}

const char *jm_sub_meant_command(struct jm_sub_file *file, const char *name)
{
    struct jm_arena *arena = file->source.arena;
    struct jm_str word;

    if (jm_str_starts(jm_str_of(name), "request_")) {
        const char *resource = meant_request(file, name + strlen("request_"));
        return resource ? jm_arena_printf(arena, "request_%s", resource) : NULL;
    }
    if (!file->command_names.count) {
        for (size_t i = 0; i < JM_LENGTH(commands); i++)
            jm_list_add(&file->command_names, arena, commands[i].name);
        for (struct jm_str rest = jm_str_of(other_names); jm_str_word(&rest, &word);)
            jm_list_add(&file->command_names, arena, jm_arena_copy(arena, word));
    }
    return jm_jobfile_nearest(&file->source, &file->command_names, jm_str_of(name));
}

struct jm_sub_macro *jm_sub_macro(struct jm_sub_file *file, struct jm_str name)
{
    struct jm_arena *arena = file->source.arena;
    bool is_plus = jm_str_starts(name, "+");
    bool is_attribute = is_plus || starts_nocase(name, jm_str_of("MY."));

    if (is_attribute)
        name = jm_str_of(jm_arena_printf(
            arena, "MY.%.*s", JM_STR_ARG(jm_str_after(name, is_plus ? 1 : strlen("MY.")))));
    void **slot = jm_map_slot(&file->macros, arena, name);
    if (*slot)
        return *slot;
    struct jm_sub_macro *macro = *slot = jm_arena_array(arena, 1, sizeof *macro);
    char *own = jm_arena_copy(arena, name);
    for (char *at = own; *at && !is_attribute; at++)
        *at = jm_lower(*at);
    macro->name = own;
    return macro;
}
