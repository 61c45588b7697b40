#include "base/surroundings.h"

#include "base/cstring.h"

/* Each record starts with the number by which it is looked up. */
static int compare_keys(const void *a, const void *b) {
    return COMPARE(*(const int64_t *)a, *(const int64_t *)b);
}

static int compare_files(const void *a, const void *b) {
    const struct open_file *first = a, *second = b;
    return COMPARE(first->process, second->process) ?: COMPARE(first->number, second->number);
}

void surroundings_sort(struct surroundings *surroundings) {
    VECTOR_SORT(&surroundings->files, compare_files);
    VECTOR_SORT(&surroundings->sockets, compare_keys);
    VECTOR_SORT(&surroundings->calls, compare_keys);
    VECTOR_SORT(&surroundings->watched, compare_keys);
    VECTOR_SORT(&surroundings->neighbours, compare_keys);
    VECTOR_SORT(&surroundings->times, compare_keys);
    VECTOR_SORT(&surroundings->ages, compare_keys);
}

void surroundings_free(struct surroundings *surroundings) {
    VECTOR_FREE(&surroundings->files);
    VECTOR_FREE(&surroundings->sockets);
    VECTOR_FREE(&surroundings->calls);
    VECTOR_FREE(&surroundings->watched);
    VECTOR_FREE(&surroundings->neighbours);
    VECTOR_FREE(&surroundings->times);
    VECTOR_FREE(&surroundings->ages);
    arena_free(&surroundings->texts);
}

#define FIND(vector, key, compare)                                                                                     \
    ((vector).count ? bsearch(key, (vector).items, (vector).count, sizeof *(vector).items, compare) : NULL)

const struct open_file *surroundings_file(const struct surroundings *surroundings, int64_t process, int64_t number) {
    struct open_file key = {.process = process, .number = number};
    return FIND(surroundings->files, &key, compare_files);
}

const struct socket_facts *surroundings_socket(const struct surroundings *surroundings, int64_t inode) {
    return FIND(surroundings->sockets, &inode, compare_keys);
}

const struct blocked_call *surroundings_call(const struct surroundings *surroundings, int64_t thread) {
    return FIND(surroundings->calls, &thread, compare_keys);
}

const struct watched_file *surroundings_watched(const struct surroundings *surroundings, int64_t number) {
    return FIND(surroundings->watched, &number, compare_keys);
}

const struct neighbour *surroundings_neighbour(const struct surroundings *surroundings, int64_t process) {
    return FIND(surroundings->neighbours, &process, compare_keys);
}

const struct thread_time *surroundings_time(const struct surroundings *surroundings, int64_t thread) {
    return FIND(surroundings->times, &thread, compare_keys);
}

const struct thread_age *surroundings_age(const struct surroundings *surroundings, int64_t thread) {
    return FIND(surroundings->ages, &thread, compare_keys);
}

bool open_file_is_pipe(const struct open_file *file) {
    return string_starts_with(file->path, "pipe:[");
}

bool open_file_is_socket(const struct open_file *file) {
    return string_starts_with(file->path, "socket:[");
}
