/* A process whose memory changes in every way between the early copy of a capture and its pause. */
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum {
    PAGE = 4096,
    PAGES = 8
};

static char *map(char *address, int flags, int descriptor) {
    return mmap(address, PAGES * PAGE, PROT_READ | PROT_WRITE, flags | (address ? MAP_FIXED : 0), descriptor, 0);
}

int main(void) {
    int shared = memfd_create("heap", 0);
    if (ftruncate(shared, PAGES * PAGE) != 0)
        return 1;
    char *private = map(NULL, MAP_PRIVATE | MAP_ANONYMOUS, -1), *view = map(NULL, MAP_SHARED, shared);
    char *other_view = map(NULL, MAP_SHARED, shared);
    char *reserved = mmap(NULL, 4 * PAGES * PAGE, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    char *growing = map(reserved + PAGE, MAP_PRIVATE | MAP_ANONYMOUS, -1);
    char *areas[] = {private, view, growing, other_view};
    for (int i = 0; i < 3; i++)
        memset(areas[i], 'a', 4 * PAGE);
    if (write(STDOUT_FILENO, areas, sizeof areas) < 0 || getchar() == EOF)
        return 1;

    for (int i = 0; i < 3; i++) {
        areas[i][2 * PAGE - 1] = 'b';
        memset(areas[i] + 2 * PAGE, 0, PAGE);
        madvise(areas[i] + 3 * PAGE, PAGE, areas[i] == view ? MADV_REMOVE : MADV_DONTNEED);
        areas[i][6 * PAGE - 1] = 'c';
    }
    map(growing + PAGES * PAGE, MAP_PRIVATE | MAP_ANONYMOUS, -1);
    return write(STDOUT_FILENO, areas, sizeof areas) < 0 || getchar() == EOF;
}
