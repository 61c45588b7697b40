#include "hotspot/heap/roots.h"

#include "hotspot/frames/frame_references.h"
#include "hotspot/gc/collector.h"
#include "hotspot/heap/references.h"
#include "hotspot/heap/vm_handles.h"

struct finder {
    struct heap_cursor cursor;
    struct vm *vm;
    struct heap_options options;
    struct roots *roots;
    frame_reference_list references;
    word_list found;
};

/* Moves finder->found into the roots. */
static void add_found(struct finder *finder, struct root root, bool is_possible) {
    VECTOR_EACH (object, &finder->found) {
        root.object = *object;
        if (*object && (!is_possible || vm_heap_is_object(&finder->cursor, *object)))
            VECTOR_PUSH(&finder->roots->all, root);
    }
    finder->found.count = 0;
}

/* A frame between safepoints is scanned whole, with slots that it last used some collections ago. */
static bool is_leftover(struct vm *vm, const struct frame *frame, const struct frame_reference *reference) {
    return frame->is_approximate && reference->is_possible && vm->runtime.collector->is_allocated &&
           !vm->runtime.collector->is_allocated(vm, reference->object);
}

static void add_frame(void *context, size_t thread, size_t shown_frame, struct frame_walk *walk, size_t index) {
    struct finder *finder = context;
    const struct frame *frame = &walk->frames.items[index];
    struct root root = {.kind = ROOT_FRAME, .thread = thread, .frame = shown_frame};
    if (frame->chunk && !finder->options.frames_in_chunks)
        return;
    frame_references(walk, index, &finder->references);
    VECTOR_EACH (reference, &finder->references) {
        if (is_leftover(finder->vm, frame, reference))
            continue;
        const struct shape *mirrored = NULL;
        /* The class of each running method would be most of the roots, and is mostly one anyway. */
        if (!reference->is_possible && reference == VECTOR_LAST(&finder->references))
            mirrored = vm_heap_mirrored_shape(&finder->cursor, reference->object);
        if (mirrored && mirrored->is_permanent && mirrored->mirror == reference->object)
            continue;
        VECTOR_PUSH(&finder->found, reference->object);
        add_found(finder, root, reference->is_possible);
    }
    if (frame->site->kind == CODE_ENTRY || frame->site->kind == CODE_UPCALL) {
        vm_handles_of_caller(finder->vm, frame, &finder->found);
        root.kind = ROOT_JNI_LOCAL;
        add_found(finder, root, true);
    }
}

static void add_threads(struct finder *finder) {
    struct thread_dump *dump = &finder->roots->threads;
    struct thread_dump_options options = {
        .skip_untracked = finder->options.skip_untracked, .visit_frame = add_frame, .context = finder};
    thread_dump_read(finder->vm, options, dump);
    finder->roots->is_partial = !dump->threads.count;
    VECTOR_EACH (thread, &dump->threads) {
        finder->roots->is_partial |= thread->problem != NULL;
        struct root root = {.kind = ROOT_THREAD, .thread = thread - dump->threads.items};
        /* One that only a search of the heap has found is alive only if something else holds it. */
        if (!thread->is_untracked)
            VECTOR_PUSH(&finder->found, thread->object);
        add_found(finder, root, false);
        if (thread->kind != THREAD_PLATFORM)
            continue;
        vm_handles_of_thread(finder->vm, thread->address, &finder->found);
        root.kind = ROOT_JNI_LOCAL;
        add_found(finder, root, true);
    }
}

static void add_classes(struct finder *finder) {
    struct heap *heap = finder->cursor.heap;
    word_list permanent = {0};
    heap_read_references(heap, &permanent);
    VECTOR_EACH (each, &heap->shapes) {
        const struct shape *shape = *each;
        if (!shape->is_permanent || !shape->mirror)
            continue;
        for (uint32_t i = 0; i < shape->static_count; i++) {
            VECTOR_PUSH(&finder->found, heap_load(&finder->cursor, shape->mirror + shape->statics[i]));
            add_found(finder, (struct root){.kind = ROOT_STATIC, .offset = shape->statics[i], .owner = shape}, false);
        }
        VECTOR_PUSH(&finder->roots->all, {.object = shape->mirror, .kind = ROOT_CLASS, .owner = shape});
    }
    VECTOR_EACH (object, &permanent)
        VECTOR_PUSH(&finder->found, *object);
    add_found(finder, (struct root){.kind = ROOT_LOADER}, true);
    VECTOR_FREE(&permanent);
}

void roots_read(struct heap *heap, struct heap_options options, struct roots *out) {
    *out = (struct roots){0};
    struct finder finder = {.cursor.heap = heap, .vm = heap_vm(heap), .options = options, .roots = out};
    add_classes(&finder);
    add_threads(&finder);
    if (out->is_partial)
        warn_partial(heap_vm(heap)->warnings,
                     "the roots in stacks that cannot be read are missing, so objects that only "
                     "they hold count as unreachable");
    vm_handles_jni_global(heap_vm(heap), &finder.found);
    add_found(&finder, (struct root){.kind = ROOT_JNI_GLOBAL}, true);
    vm_handles_internal(heap_vm(heap), &finder.found);
    add_found(&finder, (struct root){.kind = ROOT_VM}, true);
    roots_sort(out);
    heap_cursor_free(&finder.cursor);
    VECTOR_FREE(&finder.references);
    VECTOR_FREE(&finder.found);
}
