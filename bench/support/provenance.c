#include "bench/support/provenance.h"

#include "bench/support/machine_json.h"
#include "results/formats/shell.h"

#include <string.h>

#ifdef __clang__
#define COMPILER __VERSION__
#else
#define COMPILER "GCC " __VERSION__
#endif

sweep_manifest *manifest_for_machine(const machine *host) {
    sweep_manifest *manifest = manifest_new();
    manifest->machine_name = g_strdup(host->name);
    manifest->machine = machine_to_json(host);
    manifest->build =
        json_pack("{ss ss ss ss}", "version", POOLBENCH_VERSION, "compiler", COMPILER,
                  "optimization", POOLBENCH_OPTIMIZATION, "sanitizer", POOLBENCH_SANITIZER);
    machine_add_warnings(host, manifest->warnings);
    if (strcmp(POOLBENCH_OPTIMIZATION, "0") == 0 || strcmp(POOLBENCH_SANITIZER, "none") != 0)
        g_ptr_array_add(manifest->warnings,
                        g_strdup("This build is unoptimised or has a sanitizer, so its timings "
                                 "mean little. Measure with a default build."));
    return manifest;
}

char *shell_line(const char *program, int argc, char **argv) {
    g_autoptr(GString) line = g_string_new(program);
    for (int i = 0; i < argc; i++)
        shell_append_word(line, argv[i]);
    return g_utf8_make_valid(line->str, -1);
}

char *command_line_of(int argc, char **argv) {
    return shell_line("poolbench", argc, argv);
}

char *file_digest(const char *path) {
    g_autoptr(GMappedFile) file = g_mapped_file_new(path, FALSE, NULL);
    if (!file)
        return g_strdup("");
    return g_compute_checksum_for_data(G_CHECKSUM_SHA1,
                                       (const unsigned char *)g_mapped_file_get_contents(file),
                                       g_mapped_file_get_length(file));
}
