#include "bench/sweep/slurm.h"

#include "bench/support/bounds.h"
#include "bench/support/provenance.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

/* The scripts never vary. Paths, titles and settings reach them as arguments, so neither the shell
 * nor sbatch, which reads directives in a script, can take a user's text for code. A requeued part
 * runs the same command again, and so resumes. */
static const char PART_SCRIPT[] =
    "#!/bin/sh\n"
    "# usage: part.sh PARTS COUNT POOLBENCH SWEEP-ARGUMENT...\n"
    "parts=$1 count=$2 poolbench=$3 index=$SLURM_ARRAY_TASK_ID\n"
    "shift 3\n"
    "exec \"$poolbench\" sweep --part \"$index/$count\" --out \"$parts/$index-of-$count\" \"$@\"\n";

static const char MERGE_SCRIPT[] = "#!/bin/sh\n"
                                   "# usage: merge.sh PARTS COUNT POOLBENCH OUT\n"
                                   "exec \"$3\" merge --out \"$4\" \"$1\"/*-of-\"$2\"\n";

typedef struct {
    const slurm_request *request;
    GStrv options; /* the user's */
    char *poolbench;
    char *out;
    char *parts;
    char *count;
} submission;

/* --quiet would keep back the job's id, even from --parsable, and the merge needs it. Nothing that
 * sbatch prints there reaches the user anyway. sbatch also takes --qui, and -Q among other letters.
 */
static void add_unless_quiet(GStrvBuilder *options, const char *word) {
    if (g_regex_match_simple("^(--qu|--qui|--quie|--quiet|-Q+)$", word, 0, 0))
        return;
    g_autoptr(GRegex) letter = g_regex_new("(?:^-|\\G(?!^))[HOsvW]*\\KQ", G_REGEX_RAW, 0, NULL);
    g_autofree char *kept = g_regex_replace_literal(letter, word, -1, 0, "", 0, NULL);
    g_strv_builder_add(options, kept);
}

static GStrv split_options(char **typed, GError **error) {
    g_autoptr(GStrvBuilder) options = g_strv_builder_new();
    for (; typed && *typed; typed++) {
        g_auto(GStrv) words = NULL;
        if (!g_shell_parse_argv(*typed, NULL, &words, NULL) || words[0][0] != '-') {
            bad_input(error,
                      "--sbatch takes options of sbatch, such as '--partition=debug "
                      "--time=30', with their quotes closed; not '%s'",
                      *typed);
            return NULL;
        }
        for (char **word = words; *word; word++) {
            if (g_regex_match_simple("^(-a|--ar|--wr|--test)", *word, 0, 0)) {
                bad_input(error,
                          "--sbatch cannot pass on %s: poolbench makes the array and its "
                          "script, and --dry-run shows them",
                          *word);
                return NULL;
            }
            add_unless_quiet(options, *word);
        }
    }
    return g_strv_builder_end(options);
}

/* The user's options come after the defaults, which they may override, and before what the jobs
 * depend on. */
static GStrvBuilder *sbatch_command(const submission *self, const char *const *defaults,
                                    const char *log_pattern) {
    g_autoptr(GString) output = g_string_new(self->parts);
    g_string_replace(output, "%", "%%", 0);
    g_string_append_printf(output, "/%s", log_pattern);
    GStrvBuilder *command = g_strv_builder_new();
    g_strv_builder_add_many(command, "sbatch", "--nodes=1", "--ntasks=1", "--requeue",
                            "--open-mode=append", "--output", output->str, NULL);
    g_strv_builder_addv(command, (const char **)defaults);
    g_strv_builder_addv(command, (const char **)self->options);
    g_strv_builder_add(command, "--parsable");
    return command;
}

/* A line "ID" or "ID;CLUSTER". A site's wrapper may print others, or drop --parsable. */
static char *job_id_in(const char *answer) {
    g_autoptr(GRegex) line =
        g_regex_new("^(?:Submitted batch job )?([0-9]+)(;\\S+| on cluster \\S+)?\\s*$",
                    G_REGEX_MULTILINE | G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    return g_regex_match(line, answer, 0, &match) ? g_match_info_fetch(match, 1) : NULL;
}

/* Returns the job's id. sbatch writes its complaints straight to stderr. */
static char *submit(const submission *self, GStrvBuilder *command, GError **error) {
    g_auto(GStrv) words = g_strv_builder_end(command);
    if (self->request->dry_run) {
        g_autofree char *line = shell_line(words[0], (int)g_strv_length(words) - 1, words + 1);
        puts(line);
        return g_strdup("ARRAY");
    }
    g_autofree char *answer = NULL;
    int status = 0;
    if (!g_spawn_sync(NULL, words, NULL, G_SPAWN_SEARCH_PATH, NULL, NULL, &answer, NULL, &status,
                      error))
        return NULL;
    char *id = job_id_in(answer);
    if (!id)
        failure(error, status
                           ? "sbatch did not take the job"
                           : "sbatch printed no job id; see with squeue whether it took the job");
    else if (status) /* under --wait, it is the job's own */
        warn("job %s failed; see the logs in %s", id, self->parts);
    return id;
}

static char *write_script(const submission *self, const char *name, const char *text,
                          GError **error) {
    g_autofree char *path = g_build_filename(self->parts, name, NULL);
    if (self->request->dry_run)
        return g_steal_pointer(&path);
    if (g_mkdir_with_parents(self->parts, 0777) != 0) {
        failure(error, "cannot make %s: %s", self->parts, g_strerror(errno));
        return NULL;
    }
    return g_file_set_contents(path, text, -1, error) ? g_steal_pointer(&path) : NULL;
}

/* The command as typed, less the flags that each part sets for itself or must not see. */
static GStrv part_arguments(char **sweep) {
    g_auto(GStrv) dropped = NULL;
    const GOptionEntry flags[] = {
        {"out", 'o', 0, G_OPTION_ARG_FILENAME_ARRAY, &dropped, NULL, NULL},
        {"slurm", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &dropped, NULL, NULL},
        {"sbatch", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &dropped, NULL, NULL},
        {0},
    };
    g_autoptr(GOptionContext) context = g_option_context_new(NULL);
    g_option_context_set_ignore_unknown_options(context, TRUE);
    g_option_context_add_main_entries(context, flags, NULL);
    GStrv rest = g_strdupv(sweep);
    g_option_context_parse_strv(context, &rest, NULL);
    return rest;
}

static char *submit_parts(const submission *self, GError **error) {
    static const char *const defaults[] = {"--job-name=poolbench", "--exclusive", NULL};
    g_autofree char *script = write_script(self, "part.sh", PART_SCRIPT, error);
    if (!script)
        return NULL;
    g_autofree char *array = g_strconcat("--array=1-", self->count, NULL);
    g_autoptr(GStrvBuilder) command = sbatch_command(self, defaults, "part-%a.log");
    g_strv_builder_add_many(command, array, script, self->parts, self->count, self->poolbench,
                            NULL);
    g_auto(GStrv) arguments = part_arguments(self->request->sweep);
    g_strv_builder_addv(command, (const char **)arguments + 1);
    return submit(self, command, error);
}

/* After any outcome, so that a failed part is named by the merge and does not leave it waiting. */
static char *submit_merge(const submission *self, const char *array_id, GError **error) {
    static const char *const defaults[] = {"--job-name=poolbench-merge", NULL};
    g_autofree char *script = write_script(self, "merge.sh", MERGE_SCRIPT, error);
    if (!script)
        return NULL;
    g_autofree char *after = g_strconcat("--dependency=afterany:", array_id, NULL);
    g_autoptr(GStrvBuilder) command = sbatch_command(self, defaults, "merge.log");
    g_strv_builder_add_many(command, after, script, self->parts, self->count, self->poolbench,
                            self->out, NULL);
    return submit(self, command, error);
}

static void announce(const submission *self, const char *array_id, const char *merge_id) {
    if (self->request->json)
        printf("{\"array_job\": %s, \"merge_job\": %s}\n", array_id, merge_id);
    else
        printf("job %s measures %s part%s in %s\njob %s then merges into %s\n", array_id,
               self->count, strcmp(self->count, "1") == 0 ? "" : "s", self->parts, merge_id,
               self->out);
}

bool slurm_submit(const slurm_request *request, GError **error) {
    guint64 count = 0;
    if (!g_ascii_string_to_unsigned(request->count, 10, 1, LIMIT_PARTS, &count, NULL))
        return bad_input(
            error, "--slurm: cannot read '%s'; allowed: a number of jobs from 1 to the limit of %d",
            request->count, LIMIT_PARTS);
    g_auto(GStrv) options = split_options(request->sbatch_options, error);
    if (!options)
        return false;
    g_autofree char *sbatch = g_find_program_in_path("sbatch");
    if (!sbatch && !request->dry_run)
        return failure(error, "--slurm needs sbatch (Debian: slurm-client); without Slurm, run "
                              "--part I/N on each machine and merge");
    g_autofree char *poolbench = g_file_read_link("/proc/self/exe", error);
    if (!poolbench)
        return false;
    g_autofree char *out = g_canonicalize_filename(request->out, NULL);
    if (strchr(out, '\\'))
        return bad_input(error, "Slurm cannot write logs to a path with a backslash: %s", out);
    g_autofree char *parts = g_strconcat(out, ".parts", NULL);
    g_autofree char *digits = g_strdup_printf("%u", (unsigned)count);
    const submission self = {request, options, poolbench, out, parts, digits};

    g_autofree char *array_id = submit_parts(&self, error);
    if (!array_id)
        return false;
    g_autofree char *merge_id = submit_merge(&self, array_id, error);
    if (!merge_id) {
        g_prefix_error(error, "job %s is submitted, but you must merge the parts in %s yourself: ",
                       array_id, self.parts);
        return false;
    }
    if (!request->dry_run)
        announce(&self, array_id, merge_id);
    return true;
}
