/* The part of nearby.h that needs no search. */
#include "analysis/waits/nearby.h"

bool frames_list_objects(struct wait_reader *reader, const struct java_thread *thread, size_t depth,
                         frame_object_list *out) {
    struct inspector *inspector = reader->inspector;
    return inspector->list_frame_objects && inspector->list_frame_objects(inspector, thread, depth, out);
}

uint64_t frames_find_object(struct wait_reader *reader, const struct java_thread *thread, size_t depth,
                            const char *class_name) {
    frame_object_list all = {0};
    frames_list_objects(reader, thread, depth, &all);
    uint64_t found = 0;
    for (size_t i = 0; i < all.count && !found; i++)
        found =
            klass_is_a(objects_class_of(reader->objects, all.items[i].object), class_name) ? all.items[i].object : 0;
    VECTOR_FREE(&all);
    return found;
}
