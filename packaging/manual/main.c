#include "packaging/manual/manual.h"

#include <stdio.h>
#include <string.h>

int main(int argc, char **argv) {
    if (argc != 3) {
        fputs("Usage: write-manual man|bash POOLBENCH\n", stderr);
        return STATUS_BAD_INPUT;
    }
    manual whole;
    g_autoptr(GError) error = NULL;
    if (manual_read(&whole, argv[2], &error))
        (strcmp(argv[1], "man") == 0 ? print_man_page : print_completion)(&whole);
    else
        fprintf(stderr, "write-manual: %s\n", error->message);
    manual_clear(&whole);
    return error || fflush(stdout) != 0 ? STATUS_FAILED : STATUS_DONE;
}
