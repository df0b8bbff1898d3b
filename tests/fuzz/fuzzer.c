/* libFuzzer's way in. $FUZZ_TARGET names the parser. */
#include "tests/fuzz/targets.h"

#include <stdint.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);
size_t LLVMFuzzerCustomMutator(uint8_t *bytes, size_t size, size_t room, unsigned seed);
size_t LLVMFuzzerMutate(uint8_t *bytes, size_t size, size_t room);

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    const fuzz_target *target = fuzz_targets;
    while (target->name && g_strcmp0(target->name, g_getenv("FUZZ_TARGET")) != 0)
        target++;
    if (!target->name)
        g_error("FUZZ_TARGET must name a folder in tests/fuzz/corpus");
    g_autoptr(GError) refusal = NULL;
    fuzz_feed(target, (const char *)bytes, size, &refusal);
    return 0;
}

static const char *const edge_values[] = {
    "0",          "-1",     "1",    "2",      "0.5",          "1e308",
    "-1e308",     "1e-320", "1e18", "1e30",   "2147483647",   "null",
    "true",       "[]",     "{}",   "\"\"",   "1e-15",        "\"\\n\"",
    "4294967296", "1000",   "1e15", "[null]", "\"<script>\"", "9223372036854775807",
};

/* Changing bytes at random nearly always breaks the syntax, which only tests Jansson and libyaml.
 * So half of the changes swap one whole value for an extreme one. */
size_t LLVMFuzzerCustomMutator(uint8_t *bytes, size_t size, size_t room, unsigned seed) {
    static const char delimiters[] = ":,;[]{}=\n";
    if (seed % 2 || size == 0)
        return LLVMFuzzerMutate(bytes, size, room);
    seed /= 2;
    const char *value = edge_values[seed % G_N_ELEMENTS(edge_values)];
    size_t start = seed / G_N_ELEMENTS(edge_values) % size, length = strlen(value);
    while (start < size && !strchr(delimiters, bytes[start++])) {
    }
    size_t end = start;
    while (end < size && !strchr(delimiters, bytes[end]))
        end++;
    if (start + length + size - end > room)
        return size;
    memmove(bytes + start + length, bytes + end, size - end);
    for (size_t i = 0; i < length; i++)
        bytes[start + i] = (uint8_t)value[i];
    return start + length + size - end;
}
