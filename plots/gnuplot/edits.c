#include "plots/gnuplot/edits.h"

#include "results/formats/file.h"

#include <errno.h>
#include <glib/gstdio.h>

#define SEAL "# poolbench sets an edited figure aside, and knows one by this checksum: "

void edits_seal(GString *script, const char *data) {
    g_autofree char *both = g_strconcat(script->str, data, NULL);
    g_autofree char *sum = g_compute_checksum_for_string(G_CHECKSUM_SHA1, both, -1);
    g_string_append_printf(script, SEAL "%s\n", sum);
}

static char *contents_of(const char *folder, const char *name, const char *extension) {
    g_autofree char *path = g_strdup_printf("%s/%s.%s", folder, name, extension);
    char *text = NULL;
    if (g_file_test(path, G_FILE_TEST_IS_REGULAR))
        g_file_get_contents(path, &text, NULL, NULL);
    return text;
}

bool edits_found(const char *folder, const char *name) {
    g_autofree char *script = contents_of(folder, name, "gp");
    g_autofree char *data = contents_of(folder, name, "dat");
    if (!script)
        return false;
    const char *seal = g_strrstr(script, SEAL);
    if (!seal || !data)
        return true;
    g_autoptr(GString) sealed = g_string_new_len(script, seal - script);
    edits_seal(sealed, data);
    return !g_str_equal(sealed->str, script);
}

char *edits_new_shelter(const char *folder, GError **error) {
    for (unsigned number = 1;; number++) {
        g_autofree char *path = g_strdup_printf("%s/edited-%u", folder, number);
        if (g_mkdir(path, 0777) == 0)
            return g_steal_pointer(&path);
        if (errno != EEXIST) {
            file_refused("cannot make the folder", path, error);
            return NULL;
        }
    }
}
