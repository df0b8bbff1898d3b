#ifndef TESTS_LIBTPE_SUPPORT_WRAP_H
#define TESTS_LIBTPE_SUPPORT_WRAP_H

/* Declares both names that the linker's --wrap gives a function, and begins our definition. */
#define WRAP(type, name, ...)                                                                      \
    type __real_##name(__VA_ARGS__);                                                               \
    type __wrap_##name(__VA_ARGS__);                                                               \
    type __wrap_##name(__VA_ARGS__)

#endif
