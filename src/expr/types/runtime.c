#include "expr/types/runtime.h"

#include "base/cstring.h"
#include "expr/print/print.h"

struct error *refuse_read_only(const char *action) {
    return error_new(ERROR_UNSUPPORTED, "cannot %s: nothing runs or changes here, so read fields instead", action);
}

static const char *const HAZARDS[] = {
    [EXPR_BLOCKED_BEFORE] = "an earlier call of this log point has blocked",
    [EXPR_INSIDE_LOCK] = "the thread is inside the code of a lock",
    [EXPR_INITIALIZING_CLASS] = "the thread is initializing a class",
    [EXPR_LOADING_CLASS] = "the thread is loading a class",
    [EXPR_DEFINING_CLASS] = "the thread is defining a class",
};

/* Where the user is there to ask, only what is as bad as `least` counts. A static initializer alone never does. */
static struct error *find_hazard(struct expr_host *host, enum expr_hazard least, const char **out) {
    enum expr_hazard hazard = EXPR_NO_HAZARD;
    if (host->ops->find_hazard)
        TRY(ASK(host, find_hazard, &hazard));
    *out = (host->is_at_hit && hazard > EXPR_INITIALIZING_CLASS) || hazard >= least ? HAZARDS[hazard] : NULL;
    return NULL;
}

/* A second initializer would see the first one's class half made, and keep what it saw, or wait for another thread. */
static struct error *why_not_initialize(struct expr_host *host, struct expr_class *class, const char **out) {
    bool is_initialized = class == host->frame.class;
    *out = NULL;
    if (!is_initialized && host->is_at_hit)
        TRY(ASK(host, is_initialized, class, &is_initialized));
    return is_initialized || !host->is_at_hit ? NULL : find_hazard(host, EXPR_INITIALIZING_CLASS, out);
}

struct error *runtime_why_not_load(struct expr_host *host, const char **out) {
    const char *hazard = NULL;
    if (host_can_run(host))
        TRY(find_hazard(host, EXPR_LOADING_CLASS, &hazard));
    *out = host->is_passive ? "a condition or log message loads none except for a call"
           : hazard         ? arena_printf(&host->arena, "none may be, as %s", hazard)
                            : NULL;
    return NULL;
}

struct error *runtime_may_load(struct expr_host *host, bool *out) {
    const char *hazard = NULL;
    if (host_can_run(host))
        TRY(find_hazard(host, EXPR_LOADING_CLASS, &hazard));
    *out = host_can_run(host) && !hazard;
    return NULL;
}

static struct error *describe_thrown(struct expr_host *host, const struct expr_member *method, uint64_t thrown) {
    struct buffer text = {0};
    if (*method->name == '<')
        buffer_printf(&text, "new %s() threw ", class_name(host, method->holder));
    else
        buffer_printf(&text, "%s() threw ", method->name);
    expr_print(host, object_value(thrown),
               (struct expr_limits){.depth = 1, .elements = 10, .characters = 500, .length = 2000}, &text);
    struct error *error = error_new(ERROR_FAILED, "%s", buffer_string(&text));
    buffer_free(&text);
    return error;
}

struct error *runtime_invoke(struct expr_host *host, const struct expr_call *call, struct expr_value *out) {
    uint64_t thrown = 0;
    *out = (struct expr_value){.kind = EXPR_VOID};
    const char *hazard;
    TRY(find_hazard(host, EXPR_DEFINING_CLASS, &hazard));
    if (hazard)
        return error_new(ERROR_PERMISSION, "%s() is not called, as %s, so a call could hang it; read fields instead",
                         call->method->name, hazard);
    if (!call->receiver)
        TRY(why_not_initialize(host, call->method->holder, &hazard));
    if (hazard)
        return error_new(ERROR_PERMISSION, "%s() is not called, as %s, and %s is not initialized", call->method->name,
                         hazard, class_name(host, call->method->holder));
    TRY(ASK(host, invoke, call, out, &thrown));
    return thrown ? describe_thrown(host, call->method, thrown) : NULL;
}

struct error *runtime_call(struct expr_host *host, const char *holder, const char *name, const char *signature,
                           uint64_t receiver, const struct expr_value *arguments, size_t count,
                           struct expr_value *out) {
    if (host->is_passive)
        return error_new(ERROR_UNSUPPORTED,
                         "this needs %s(), which a condition or log message calls only if it is written", name);
    if (!host_can_run(host))
        return refuse_read_only(arena_printf(&host->arena, "call %s()", name));
    struct expr_class *class;
    TRY(runtime_require_class(host, holder, NULL, &class));
    TRY(ASK(host, describe, class, EXPR_METHODS));
    for (const struct expr_member *method = class->methods; method < class->methods + class->method_count; method++)
        if (string_equals(method->name, name) && string_equals(method->signature, signature))
            return runtime_invoke(host, &(struct expr_call){method, receiver, false, arguments, count}, out);
    return error_new(ERROR_UNSUPPORTED, "%s has no method %s in this JDK", class_name(host, class), name);
}

static struct error *call_for_name(struct expr_host *host, const char *signature, struct expr_class *from,
                                   bool initializes, struct expr_value *mirror) {
    struct expr_value arguments[] = {object_value(0), integer_value('Z', initializes), object_value(0)};
    bool is_array = *signature == '[';
    char *name = arena_copy_text(&host->arena, signature + !is_array, strlen(signature) - (is_array ? 0 : 2));
    for (char *slash = name; (slash = strchr(slash, '/'));)
        *slash = '.';
    if (from) {
        TRY(ASK(host, mirror_of, from, &mirror->object));
        TRY(object_read(host, mirror->object, NULL, "classLoader", &arguments[2]));
    }
    TRY(ASK(host, new_string, name, &arguments[0].object));
    return runtime_call(host, CLASS_SIGNATURE, "forName",
                        "(Ljava/lang/String;ZLjava/lang/ClassLoader;)Ljava/lang/Class;", 0, arguments,
                        COUNT_OF(arguments), mirror);
}

static bool can_describe(struct expr_host *host, struct expr_class *class) {
    struct error *error = class_is_array(class) ? NULL : ASK(host, describe, class, EXPR_SHAPE);
    bool is_described = !error;
    error_free(error); /* Whoever needs the class's members gets it again. */
    return is_described;
}

/* Reflection links a class, and does not initialize it. */
bool runtime_link(struct expr_host *host, struct expr_class *class) {
    if (can_describe(host, class))
        return true;
    if (!host_can_run(host) || string_equals(class->signature, CLASS_SIGNATURE))
        return false;
    struct expr_value value = {0};
    bool may_load = false;
    struct error *error = runtime_may_load(host, &may_load);
    if (may_load)
        error = ASK(host, mirror_of, class, &value.object);
    if (may_load && !error)
        error = runtime_call(host, CLASS_SIGNATURE, "getDeclaredFields", "()[Ljava/lang/reflect/Field;", value.object,
                             NULL, 0, &value);
    error_free(error); /* Reflection may fail on a field's type when the class is linked all the same. */
    return can_describe(host, class);
}

struct error *runtime_load_class(struct expr_host *host, const char *signature, struct expr_class *from,
                                 struct expr_class **out) {
    *out = NULL;
    /* Where the host cannot tell which of several loaders' classes is meant, the loader itself can. */
    struct error *unsure = ASK(host, find_class, signature, from, out);
    bool asks_loader =
        (unsure ? from != NULL : !*out) && strlen(signature) >= 2 && !string_equals(signature, CLASS_SIGNATURE);
    struct error *unasked = asks_loader ? runtime_may_load(host, &asks_loader) : NULL;
    if (unasked) {
        error_free(unsure); /* One reason is enough. */
        return unasked;
    }
    if (asks_loader) {
        struct expr_value mirror = {0};
        struct error *error = call_for_name(host, signature, from, false, &mirror);
        if (!error && mirror.object)
            error = ASK(host, mirrored_class, mirror.object, out);
        if (!error && mirror.object) {
            error_free(unsure); /* The loader has told. */
            unsure = NULL;
        }
        error_free(error); /* Names are tried this way, so most often there is no such class. */
    }
    TRY(unsure);
    if (*out)
        runtime_link(host, *out);
    return NULL;
}

struct error *runtime_require_class(struct expr_host *host, const char *signature, struct expr_class *from,
                                    struct expr_class **out) {
    TRY(runtime_load_class(host, signature, from, out));
    if (!*out && host->lacks_classes)
        return error_new(ERROR_NOT_FOUND, "no class %s %s", signature_name(&host->arena, signature),
                         host_phrase_for_loaded(host));
    return *out ? NULL : error_new(ERROR_NOT_FOUND, "%s is not loaded", signature_name(&host->arena, signature));
}

struct error *runtime_initialize(struct expr_host *host, struct expr_class *class) {
    bool is_initialized = class == host->frame.class;
    if (!is_initialized)
        TRY(ASK(host, is_initialized, class, &is_initialized));
    if (is_initialized)
        return NULL;
    bool may_load;
    const char *hazard = NULL;
    TRY(runtime_may_load(host, &may_load));
    if (may_load)
        TRY(why_not_initialize(host, class, &hazard));
    if (!may_load || hazard)
        return error_new(host->is_at_hit ? ERROR_NOT_FOUND : ERROR_FAILED,
                         "%s is not initialized, so its static fields have no values yet", class_name(host, class));
    struct expr_value mirror = {0};
    return call_for_name(host, class->signature, class, true, &mirror);
}

struct error *runtime_new_array(struct expr_host *host, const char *signature, struct expr_class *from,
                                const struct expr_value *values, int32_t length, struct expr_value *out) {
    if (!host->ops->new_array)
        return refuse_read_only("make an array");
    struct expr_class *class;
    TRY(runtime_require_class(host, signature, from, &class));
    *out = object_value(0);
    TRY(ASK(host, new_array, class, length, &out->object));
    return values && length ? ASK(host, write_elements, out->object, 0, length, values) : NULL;
}
