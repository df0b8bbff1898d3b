#include "bench/trial/allocator.h"

#include <dlfcn.h>
#include <glib.h>
#include <math.h>
#include <stdint.h>
#include <string.h>

bool allocator_is_sanitized(void) {
    return dlsym(RTLD_DEFAULT, "__sanitizer_get_allocated_size") != NULL;
}

char **allocator_environment(bool jemalloc) {
    char **environment = g_get_environ();
    const char *inherited = g_environ_getenv(environment, "LD_PRELOAD");
    g_auto(GStrv) libraries = g_strsplit_set(inherited ? inherited : "", ": ", -1);
    g_autoptr(GString) preload = g_string_new(jemalloc ? "libjemalloc.so.2" : "");
    for (char **library = libraries; *library; library++) {
        if (**library && !strstr(*library, "jemalloc"))
            g_string_append_printf(preload, " %s", *library);
    }
    return g_environ_setenv(environment, "LD_PRELOAD", preload->str, TRUE);
}

const char *allocator_in_force(void) {
    Dl_info owner;
    if (allocator_is_sanitized() || !dladdr(dlsym(RTLD_DEFAULT, "malloc"), &owner) ||
        strstr(owner.dli_fname, "libc.so"))
        return "system";
    return strstr(owner.dli_fname, "libjemalloc") ? "jemalloc" : owner.dli_fname;
}

double allocator_allocated_bytes(void) {
    int (*control)(const char *, void *, size_t *, void *, size_t) = dlsym(RTLD_DEFAULT, "mallctl");
    if (!control)
        return NAN;
    /* Statistics are a snapshot, which a write to the epoch renews. */
    uint64_t epoch = 1;
    size_t bytes = 0, size = sizeof bytes;
    bool read = control("epoch", NULL, NULL, &epoch, sizeof epoch) == 0 &&
                control("stats.allocated", &bytes, &size, NULL, 0) == 0;
    return read ? (double)bytes : NAN;
}
