/* Stands in for libFuzzer's main: runs a fuzz target once on each file. */
#include "base/buffer.h"
#include "base/memory.h"

#include <stdio.h>
#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int main(int argc, char **argv) {
    for (int i = 1; i < argc; i++) {
        struct buffer file = {0};
        if (!buffer_add_file(&file, argv[i])) {
            perror(argv[i]);
            buffer_free(&file);
            return 1;
        }
        /* With no room to spare, so that ASan sees a read past the end. */
        uint8_t *exact = memory_resize(file.data, file.length, 1);
        LLVMFuzzerTestOneInput(exact, file.length);
        free(exact);
    }
    printf("replayed %d\n", argc - 1);
    return 0;
}
