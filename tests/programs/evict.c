#include <jni.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

/* Does to every deleted shared file what a shortage of memory would. Its pages leave the process and keep their bytes.
 */
JNIEXPORT void JNICALL Java_Evicted_evict(JNIEnv *environment, jclass class) {
    (void)environment, (void)class;
    FILE *maps = fopen("/proc/self/maps", "r");
    for (char line[4096]; fgets(line, sizeof line, maps);) {
        char *rest;
        unsigned long start = strtoul(line, &rest, 16), end = strtoul(rest + 1, NULL, 16);
        if (strstr(line, " rw-s ") && strstr(line, " (deleted)") && madvise((void *)start, end - start, MADV_DONTNEED))
            abort();
    }
    fclose(maps);
}
