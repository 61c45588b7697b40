/*
 * A library that allocates through JNI or Unsafe keeps the address in a `long`. Such a field is recognised by its
 * value, which is the start of one of malloc's blocks. What that block points to in turn is not followed.
 */
#include "analysis/memory/owners.h"
#include "base/cstring.h"

bool is_jdks_class(const struct klass *klass) {
    return string_starts_with(klass->name, "java.") || string_starts_with(klass->name, "jdk.") ||
           string_starts_with(klass->name, "sun.");
}

/*
 * Returns whether the object has a handle. The JDK's own addresses either have an
 * owner of another kind, or are those of the JVM's records.
 */
static bool read_handles(struct owner_search *search, uint64_t object, bool adds) {
    bool is_found = false;
    for (const struct klass *klass = objects_class_of(search->objects, object); klass && !is_jdks_class(klass);
         klass = klass->super) {
        for (size_t i = 0; i < klass->field_count; i++) {
            const struct java_field *field = &klass->fields[i];
            if (field->signature[0] != 'J' || field->access & ACC_STATIC)
                continue;
            uint64_t start = objects_read_field(search->objects, object, field);
            uint64_t size = search->account->block_size_at(search->account, start);
            if (size && adds && !is_found) {
                owner_add(search, OWNER_HANDLE, object);
                VECTOR_LAST(&search->owners)->handle_class = klass;
                VECTOR_LAST(&search->owners)->handle_field = field;
            }
            if (size && adds)
                owner_add_block(search, start, size);
            is_found |= size > 0;
        }
    }
    return is_found;
}

void owners_find_handles(struct owner_search *search, const struct routes *routes) {
    bool *is_wanted = memory_allocate(search->heap->shapes.count, sizeof(bool));
    /* The objects of a route are much alike, so two of them tell whether their class is worth reading. */
    VECTOR_EACH (route, &routes->all) {
        const struct shape *shape = route->shape;
        if (shape && shape->is_loaded && route->count && !is_wanted[shape->index])
            is_wanted[shape->index] = shape->is_finalizer ||
                                      read_handles(search, routes->visits.items[route->first_visit].address, false) ||
                                      read_handles(search, routes->visits.items[route->last_visit].address, false);
    }
    visit_list visits = routes_list_visits(routes, is_wanted);
    VECTOR_EACH (index, &visits) {
        const struct visit *visit = &routes->visits.items[*index];
        bool is_finalizer = routes->all.items[visit->route].shape->is_finalizer;
        uint64_t owner = is_finalizer ? owner_referent(search, visit->address) : visit->address;
        read_handles(search, owner, true);
    }
    VECTOR_FREE(&visits);
    free(is_wanted);
}
