#include "dap/references.h"

int references_add_handle(struct references *references, struct handle handle) {
    VECTOR_PUSH(&references->handles, arena_copy(&references->stop_arena, &handle, sizeof handle));
    return references->handles_before + (int)references->handles.count;
}

static struct handle *find_handle(const struct references *references, int number) {
    size_t index = (size_t)number - references->handles_before - 1;
    return index < references->handles.count ? references->handles.items[index] : NULL;
}

struct error *references_find_frame(struct references *references, int number, struct debugger_frame *frame) {
    const struct handle *handle = find_handle(references, number);
    if (!handle || handle->kind != HANDLE_FRAME)
        return error_new(ERROR_NOT_FOUND, "frame %d is not of this stop; ask for the stack again", number);
    *frame = handle->frame;
    return NULL;
}

struct error *references_find_container(struct references *references, int number, struct handle **handle) {
    *handle = find_handle(references, number);
    if (!*handle || (*handle)->kind == HANDLE_FRAME)
        return error_new(ERROR_NOT_FOUND, "variable %d is not of this stop; evaluate it again", number);
    return NULL;
}

void references_shift_frames(struct references *references, struct debugger_shift shift) {
    VECTOR_EACH (handle, &references->handles)
        if ((*handle)->frame.thread == shift.thread)
            (*handle)->frame.depth += shift.frames;
}

void references_end_stop(struct references *references) {
    VECTOR_EACH (handle, &references->handles)
        VECTOR_FREE(&(*handle)->members);
    references->handles_before = (int)((references->handles_before + references->handles.count) % (INT32_MAX / 2));
    references->handles.count = 0;
    references->thread_sample = NULL;
    arena_free(&references->stop_arena);
}

int references_thread_number(struct references *references, uint64_t thread) {
    uintptr_t number = (uintptr_t)map_get(&references->thread_numbers, thread);
    if (!number) {
        VECTOR_PUSH(&references->threads, thread);
        map_put(&references->thread_numbers, thread, (void *)(number = references->threads.count));
    }
    return (int)number;
}

struct error *references_find_thread(const struct references *references, int number, uint64_t *thread) {
    if (number < 1 || (size_t)number > references->threads.count)
        return error_new(ERROR_NOT_FOUND, "there is no thread %d; ask for the threads again", number);
    *thread = references->threads.items[number - 1];
    return NULL;
}

int references_source_number(struct references *references, struct source *source, const char *name) {
    VECTOR_EACH (known, &references->sources)
        if (known->source == source)
            return (int)(known - references->sources.items) + 1;
    VECTOR_PUSH(&references->sources, (struct archived_source){source, memory_copy_string(name)});
    return (int)references->sources.count;
}

const struct archived_source *references_find_source(const struct references *references, int number) {
    return number >= 1 && (size_t)number <= references->sources.count ? &references->sources.items[number - 1] : NULL;
}

void references_free(struct references *references) {
    references_end_stop(references);
    VECTOR_FREE(&references->handles);
    VECTOR_FREE(&references->threads);
    map_free(&references->thread_numbers);
    VECTOR_EACH (known, &references->sources)
        free((char *)known->name);
    VECTOR_FREE(&references->sources);
}
