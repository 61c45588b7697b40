#include "expr/eval/hazards.h"

#include "base/cstring.h"
#include "expr/types/classes.h"

/* Both are beginnings, and the first row that fits counts. */
static const struct {
    const char *class, *method;
    enum expr_hazard hazard;
} PLACES[] = {
    /* The JVM makes a second definition of a class wait for the first, even in the same thread. */
    {"Ljava/lang/ClassLoader;", "defineClass0", EXPR_DEFINING_CLASS},
    {"Ljava/lang/ClassLoader;", "defineClass1", EXPR_DEFINING_CLASS},
    {"Ljava/lang/ClassLoader;", "defineClass2", EXPR_DEFINING_CLASS},
    {"Ljava/lang/ClassLoader;", "addClass", EXPR_DEFINING_CLASS},
    {"Ljava/lang/ClassLoader;", "defineClass", EXPR_LOADING_CLASS},
    {"Ljava/lang/ClassLoader;", "checkPackageAccess", EXPR_LOADING_CLASS},
    {"Ljava/lang/invoke/MethodHandleNatives;", "", EXPR_LOADING_CLASS},
    {"Ljava/lang/invoke/InvokerBytecodeGenerator", "", EXPR_LOADING_CLASS},
    {"Ljdk/internal/loader/BuiltinClassLoader;", "loadClass", EXPR_LOADING_CLASS},
    {"Lsun/instrument/InstrumentationImpl;", "transform", EXPR_LOADING_CLASS},
    {"L", "<clinit>", EXPR_INITIALIZING_CLASS},
    {"Ljava/util/concurrent/locks/", "", EXPR_INSIDE_LOCK},
    {"Ljava/lang/VirtualThread;", "run", EXPR_NO_HAZARD},
    {"Ljava/lang/VirtualThread;", "", EXPR_INSIDE_LOCK},
};

enum expr_hazard expr_hazard_of_method(const char *class_signature, const char *name, bool is_static) {
    /* This is what the JVM calls, and a loader of any class may override it. */
    if (!is_static && string_equals(name, "loadClass"))
        return EXPR_LOADING_CLASS;
    for (size_t i = 0; i < COUNT_OF(PLACES); i++)
        if (string_starts_with(class_signature, PLACES[i].class) && string_starts_with(name, PLACES[i].method))
            return PLACES[i].hazard;
    return EXPR_NO_HAZARD;
}

struct error *expr_find_callee(struct expr_host *host, const struct expr_call *call, const struct expr_member **out) {
    const struct expr_member *named = *out = call->method;
    if (!call->receiver || call->is_nonvirtual || named->access & (ACC_PRIVATE | ACC_FINAL))
        return NULL;
    struct expr_class *class;
    TRY(ASK(host, class_of, call->receiver, &class));
    for (int steps = 0;;) {
        TRY(class_step_up(host, &class, &steps));
        if (!class || class == named->holder)
            return NULL;
        TRY(ASK(host, describe, class, EXPR_METHODS));
        for (const struct expr_member *each = class->methods; each < class->methods + class->method_count; each++) {
            if (string_equals(each->name, named->name) && string_equals(each->signature, named->signature)) {
                *out = each;
                return NULL;
            }
        }
    }
}

static struct error *list_monitors(struct expr_host *host, const struct expr_call *call,
                                   const struct expr_member *callee, bool is_its_own, struct expr_monitors *out) {
    struct expr_class *holder = callee->holder;
    TRY(ASK(host, describe, holder, EXPR_SHAPE));
    *out = (struct expr_monitors){arena_allocate(&host->arena, holder->field_count + 1, sizeof *out->objects), 1};
    out->objects[0] = call->receiver;
    if (!is_its_own || !call->receiver)
        TRY(ASK(host, mirror_of, holder, &out->objects[0]));
    for (size_t i = 0; !is_its_own && i < holder->field_count; i++) {
        const struct expr_member *field = &holder->fields[i];
        bool is_static = field->access & ACC_STATIC;
        struct expr_value value;
        if (!field->signature[1] || (!is_static && !call->receiver))
            continue;
        TRY(ASK(host, read_fields, is_static ? 0 : call->receiver, &field, 1, &value));
        if (value.kind == EXPR_OBJECT && value.object)
            out->objects[out->count++] = value.object;
    }
    return NULL;
}

static struct error *refuse(const struct expr_call *call, const char *reason) {
    return error_new(ERROR_PERMISSION, "%s() is not called, as it synchronizes %s; read fields instead",
                     call->method->name, reason);
}

/* Their owners call nothing that could want another monitor. */
static bool has_innermost_monitor(const struct expr_class *class) {
    return string_equals(class->signature, "Ljava/lang/StringBuffer;") ||
           string_equals(class->signature, "Ljava/lang/Throwable;");
}

struct error *expr_check_monitors(struct expr_host *host, const struct expr_call *call,
                                  const struct expr_member *callee, bool is_its_own, struct expr_monitors held,
                                  struct expr_monitors *wanted) {
    TRY(list_monitors(host, call, callee, is_its_own, wanted));
    for (size_t i = 0; i < wanted->count; i++)
        for (size_t k = 0; k < held.count; k++)
            if (objects_are_same(host, wanted->objects[i], held.objects[k]))
                wanted->count = 0;
    /* That it is free now proves nothing, as other threads run on, and the JVM hides an owner that is virtual. */
    if (wanted->count && held.count && !has_innermost_monitor(callee->holder))
        return refuse(call, "while this thread holds another monitor, so it could deadlock");
    return NULL;
}

struct error *expr_refuse_held_monitor(const struct expr_call *call) {
    return refuse(call, "on an object whose owner is suspended, or may wait for this thread");
}
