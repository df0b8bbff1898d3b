#include "bench/support/intern.h"

#include <glib.h>

const void *intern_bytes(const void *bytes, size_t size) {
    static GHashTable *known;
    if (size == 0)
        return NULL;
    if (!known)
        known = g_hash_table_new(g_bytes_hash, g_bytes_equal);
    g_autoptr(GBytes) wanted = g_bytes_new_static(bytes, size);
    GBytes *found = g_hash_table_lookup(known, wanted);
    if (!found) {
        found = g_bytes_new(bytes, size);
        g_hash_table_add(known, found);
    }
    return g_bytes_get_data(found, NULL);
}
