/* Loads the libtpe named on the command line, and uses its thread-local state. */
#include <dlfcn.h>
#include <tpe.h>

int main(int argc, char **argv) {
    void *library = argc == 2 ? dlopen(argv[1], RTLD_NOW) : NULL;
    int (*park)(int64_t) = library ? (int (*)(int64_t))dlsym(library, "tpe_park") : NULL;
    if (!park)
        (void)fprintf(stderr, "%s\n", dlerror());
    return !park || park(1) != TPE_ETIMEDOUT;
}
