#include "agent/state/threads.h"

#include "agent/gate/gate.h"
#include "base/map.h"
#include "base/memory.h"

#include <stdlib.h>

/* By identity hash, since JVMTI's thread-local storage would give every virtual thread a costly state in the VM. */
static struct map by_hash;
static struct thread_state *first;
static jvmtiEnv *virtual_list;
static const jlong LISTED = 1;

static jint hash_of(jthread thread) {
    jint hash = 0;
    TOLERATE(JVMTI(GetObjectHashCode, thread, &hash), "0 will do as a hash");
    return hash;
}

struct thread_state *threads_find(JNIEnv *env, jthread thread) {
    if (!first || !thread)
        return NULL;
    struct thread_state *state = map_get(&by_hash, hash_of(thread));
    while (state && !JNI(IsSameObject, state->thread, thread))
        state = state->next_by_hash;
    return state;
}

struct thread_state *threads_add(JNIEnv *env, jthread thread) {
    GATE_ASSERT_LOCKED();
    struct thread_state *state = memory_allocate(1, sizeof *state);
    state->thread = JNI(NewGlobalRef, thread);
    state->is_virtual = jvm_is_virtual(env, thread);
    state->hash = hash_of(thread);
    state->next_by_hash = map_get(&by_hash, state->hash);
    map_put(&by_hash, state->hash, state);
    state->next = first;
    if (first)
        first->previous = state;
    return first = state;
}

void threads_remove(JNIEnv *env, struct thread_state *state) {
    GATE_ASSERT_LOCKED();
    struct thread_state *chain = map_remove(&by_hash, state->hash), **link = &chain;
    while (*link != state)
        link = &(*link)->next_by_hash;
    *link = state->next_by_hash;
    if (chain)
        map_put(&by_hash, state->hash, chain);
    *(state->previous ? &state->previous->next : &first) = state->next;
    if (state->next)
        state->next->previous = state->previous;
    JNI(DeleteGlobalRef, state->thread);
    free(state);
}

struct thread_state *threads_first(void) {
    return first;
}

bool threads_open_virtual_list(void) {
    return (virtual_list = jvm_new_environment((jvmtiCapabilities){.can_tag_objects = 1})) != NULL;
}

void threads_list_virtual(jthread thread) {
    if (virtual_list)
        TOLERATE(JVMTI_IN(virtual_list, SetTag, thread, LISTED), "it fails only once the VM is dead");
}

jint threads_listed_virtual(jthread **threads) {
    jint count = 0;
    if (virtual_list)
        TOLERATE(JVMTI_IN(virtual_list, GetObjectsWithTags, 1, &LISTED, &count, threads, NULL),
                 "only a lack of memory fails it, and the list is empty then");
    return count;
}

static jvmtiIterationControl JNICALL tag_as_listed(jlong class_tag UNUSED, jlong size UNUSED, jlong *tag,
                                                   void *context UNUSED) {
    *tag = LISTED;
    return JVMTI_ITERATION_CONTINUE;
}

enum jdwp_error threads_find_virtual_in_heap(jint *count, jthread **threads) {
    jvmtiEnv *tags = jvm_new_environment((jvmtiCapabilities){.can_tag_objects = 1});
    if (!tags)
        return JDWP_ERROR_OUT_OF_MEMORY;
    jvmtiError error = JVMTI_IN(tags, IterateOverInstancesOfClass, jvm.virtual_thread_class, JVMTI_HEAP_OBJECT_EITHER,
                                tag_as_listed, NULL);
    if (!error)
        error = JVMTI_IN(tags, GetObjectsWithTags, 1, &LISTED, count, threads, NULL);
    jvm_dispose_environment(tags);
    return jvm_to_jdwp_error(error);
}
