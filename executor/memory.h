/* Layout: different writers on different cache lines, and room for public structs to grow. */
#ifndef TPE_MEMORY_H
#define TPE_MEMORY_H

#include <stdalign.h>
#include <stdlib.h>
#include <string.h>

/* Two lines of 64 bytes, because prefetchers fetch them in pairs. */
#define TPE_APART 128

/* False if a program built for a later version has set a member that this one does not know. */
#define TPE_IS_KNOWN(object)                                                                       \
    (memcmp((object)->reserved, (const char[sizeof(object)->reserved]){0},                         \
            sizeof(object)->reserved) == 0)

/* Zeroed, and released by free(). */
static inline void *tpe_alloc_apart(size_t size) {
    size = (size + TPE_APART - 1) / TPE_APART * TPE_APART;
    void *memory = aligned_alloc(TPE_APART, size);
    return memory ? memset(memory, 0, size) : NULL;
}

#endif
