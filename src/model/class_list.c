#include "model/class_list.h"

#include "base/arena.h"

void class_list_free(struct class_list *list) {
    VECTOR_FREE(&list->loaders);
    VECTOR_FREE(&list->classes);
    shared_arena_release(&list->memory);
}

void extracted_classes_free(struct extracted_class *classes, size_t count) {
    for (size_t i = 0; classes && i < count; i++)
        buffer_free(&classes[i].file.bytes);
    free(classes);
}

const struct described_loss class_losses[] = {
    {LOST_STACK_MAPS, "stack_maps",
     "a method lacks its stack map, which the JVM did not keep and jloupe cannot work out; a JVM runs such a file only "
     "with -Xverify:none"},
    {LOST_PATCHED_CONSTANTS, "patched_constants",
     "strings stand where the JVM was handed live objects as constants; such a file can be read but not run"},
    {LOST_NESTS, "nests",
     "nests, records and permitted subclasses are missing, as this JVM's layout of them is unknown"},
};

void extracted_classes_warn(struct warnings *warnings, const struct extracted_class *classes, size_t count) {
    struct arena arena = {0};
    enum {
        MOST_NAMED_FAILURES = 10
    };
    size_t failed = 0;
    for (size_t i = 0; i < count; i++) {
        if (classes[i].file.failure && ++failed <= MOST_NAMED_FAILURES)
            warn_partial(warnings, "%s is not extracted: %s", classes[i].loaded->klass->name, classes[i].file.failure);
    }
    if (failed > MOST_NAMED_FAILURES)
        warn_partial(warnings, "%zu more are not extracted; --json lists them", failed - MOST_NAMED_FAILURES);
    for (size_t kind = 0; kind < CLASS_LOSS_KINDS; kind++) {
        size_t affected = 0, example = 0;
        for (size_t i = 0; i < count; i++) {
            if (classes[i].path && classes[i].file.losses & class_losses[kind].loss && !affected++)
                example = i;
        }
        if (affected)
            warn_partial(warnings, "in %s%s, %s", classes[example].loaded->klass->name,
                         affected > 1 ? arena_printf(&arena, " and %zu more (--json lists them)", affected - 1) : "",
                         class_losses[kind].explanation);
    }
    arena_free(&arena);
}
