/* The native method of Leftovers.java. */
#include <jni.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

JNIEXPORT jlong JNICALL Java_Leftovers_allocate(JNIEnv *env, jclass type, jint size) {
    (void)env;
    (void)type;
    void *block = malloc(size);
    return block ? (intptr_t)memset(block, 1, size) : 0;
}
