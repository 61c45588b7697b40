#include "analysis/heap/root_order.h"

#include "analysis/heap/class_roles.h"
#include "base/cstring.h"

static const struct method *method_of(const struct roots *roots, const struct root *root) {
    const struct stack *stack = roots->threads.threads.items[root->thread].stack;
    return stack && root->frame < stack->count ? stack->frames[root->frame].location->method : NULL;
}

uint64_t root_key(const struct roots *roots, const struct root *root) {
    if (root->kind == ROOT_STATIC) {
        const struct java_field *field = heap_field_at(root->owner, root->offset, true);
        return key_with(class_name_key(root->owner->klass->name), field ? class_name_key(field->name) : 0);
    }
    const struct method *method = root->kind == ROOT_FRAME ? method_of(roots, root) : NULL;
    if (method)
        return key_with(class_name_key(method->holder->name) + 1, class_name_key(method->name));
    const char *name = root->kind <= ROOT_JNI_LOCAL ? roots->threads.threads.items[root->thread].name : "";
    return key_with(root->kind == ROOT_CLASS ? ROOT_LOADER : root->kind, numbered_name_key(name, strlen(name)));
}

enum stage root_stage(const struct roots *roots, const struct root *root) {
    static const enum stage by_kind[] = {[ROOT_STATIC] = STAGE_STATICS,  [ROOT_FRAME] = STAGE_LIBRARY_FRAMES,
                                         [ROOT_THREAD] = STAGE_THREADS,  [ROOT_JNI_LOCAL] = STAGE_REST,
                                         [ROOT_JNI_GLOBAL] = STAGE_REST, [ROOT_CLASS] = STAGE_CLASSES,
                                         [ROOT_LOADER] = STAGE_REST,     [ROOT_VM] = STAGE_REST,
                                         [ROOT_LOST] = STAGE_REST};
    const struct method *method = root->kind == ROOT_FRAME ? method_of(roots, root) : NULL;
    return method && !string_starts_with(method->holder->name, "java.") ? STAGE_OWN_FRAMES : by_kind[root->kind];
}
