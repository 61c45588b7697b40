#include "base/cstring.h"
#include "expr/eval/evaluation.h"

struct error *scope_find_enclosing(struct expr_host *host, struct expr_class *class, struct expr_class **out) {
    *out = NULL;
    const char *simple = path_last_part(class->signature);
    struct buffer signature = {0};
    struct error *error = NULL;
    /* A class in between may not be loaded, and a name may have a $ of its own. */
    for (size_t length = strlen(simple); length > 1 && !*out && !error; length--) {
        if (simple[length] != '$')
            continue;
        signature.length = 0;
        buffer_append(&signature, class->signature, simple + length - class->signature);
        buffer_add_char(&signature, ';');
        error = ASK(host, find_class, buffer_string(&signature), class, out);
        if (!error && *out && !runtime_link(host, *out))
            *out = NULL;
    }
    buffer_free(&signature);
    return error;
}

static bool is_numbered(const char *name) {
    const char *dollar = strrchr(name, '$');
    return dollar && dollar[1] >= '0' && dollar[1] <= '9';
}

/*
 * A local or anonymous class keeps a captured x in a field: Java's as val$x, Kotlin's as $x and Scala's as x$1. Gives
 * the length of that name, or 0 for any other field.
 */
static size_t find_captured_name(const struct expr_member *field, const char **start) {
    const char *name = *start = field->name, *holder = field->holder->signature;
    if (string_starts_with(name, "val$"))
        return strlen(*start += strlen("val$"));
    if (field->access & ACC_STATIC || !is_numbered(holder))
        return 0;
    if (strstr(holder, "$$anon"))
        return is_numbered(name) ? strrchr(name, '$') - name : 0;
    return *name == '$' ? strlen(++*start) : 0;
}

static const struct expr_member *captured_variable(const struct expr_class *class, const char *name) {
    for (size_t i = 0; i < class->field_count; i++) {
        const char *start;
        size_t length = find_captured_name(&class->fields[i], &start);
        if (length && length == strlen(name) && !memcmp(start, name, length))
            return &class->fields[i];
    }
    return NULL;
}

static bool is_inherited(const struct expr_member *field, const struct expr_class *class) {
    return field->holder == class || (!(field->access & ACC_PRIVATE) && member_is_accessible(field, class));
}

/* The object of a suspend lambda keeps its progress in a field, whose name the source may use for something else. */
static bool is_state_of_coroutine(const struct expr_member *field) {
    const struct expr_class *super = field->holder->super;
    return string_equals(field->name, "label") && super &&
           string_starts_with(super->signature, "Lkotlin/coroutines/jvm/internal/");
}

/* A superclass's private field is out of scope in Java, so it counts only where the name means nothing else. */
static struct error *find_field(struct expr_host *host, const char *name, struct variable *out) {
    /* A captured variable is a local in the source, which a receiver does not hide. */
    if (host->frame.class)
        TRY(ASK(host, describe, host->frame.class, EXPR_SHAPE));
    if (host->frame.class && !captured_variable(host->frame.class, name))
        TRY(receiver_find_field(host, name, false, out));
    if (out->field)
        return NULL;
    for (struct expr_class *scope = host->frame.class; scope;) {
        const struct expr_member *field;
        TRY(class_find_field(host, scope, name, &field));
        const struct expr_member *visible = field && is_inherited(field, scope) && !is_state_of_coroutine(field)
                                                ? field
                                                : captured_variable(scope, name);
        if (visible || (field && !out->field))
            *out = (struct variable){.field = visible ? visible : field, .scope = scope};
        if (visible)
            return NULL;
        TRY(scope_find_enclosing(host, scope, &scope));
    }
    return out->field ? NULL : receiver_find_field(host, name, true, out);
}

static struct error *find_in_session(struct expr_host *host, const char *name, struct variable *out) {
    struct binding binding = {.name = name};
    struct error *error = ASK(host, read_variable, name, &binding.operand.value);
    out->is_of_session = true;
    if (error && error->kind != ERROR_NOT_FOUND)
        return error;
    if (!error) {
        binding.operand.type = binding.operand.value.kind == EXPR_ABSENT ? NULL : literal_type(binding.operand.value);
        out->binding = arena_copy(&host->arena, &binding, sizeof binding);
    }
    error_free(error); /* It may be about to be set, or be the name of a class. */
    return NULL;
}

struct error *scope_find_variable(struct evaluation *evaluation, const char *name, struct variable *out) {
    const struct expr_frame *frame = &evaluation->host->frame;
    *out = (struct variable){0};
    for (out->binding = evaluation->bindings; out->binding; out->binding = out->binding->previous)
        if (string_equals(out->binding->name, name))
            return NULL;
    out->local = frame_find_local(frame, name);
    if (!out->local)
        TRY(find_field(evaluation->host, name, out));
    if (out->local || out->field)
        return NULL;
    if (*name == '$' && evaluation->host->ops->read_variable)
        return find_in_session(evaluation->host, name, out);
    TRY(find_imported_field(evaluation->host, name, &out->field));
    out->scope = out->field ? out->field->holder : NULL;
    return NULL;
}

static bool is_captured(const struct expr_member *field) {
    const char *start;
    return find_captured_name(field, &start) > 0;
}

static bool is_stored_first(const struct expr_member *field) {
    return string_starts_with(field->name, "val$") || string_starts_with(field->name, "this$");
}

size_t expr_count_captures(const struct expr_class *class) {
    size_t count = 0;
    for (size_t i = 0; i < class->field_count; i++)
        count += is_stored_first(&class->fields[i]);
    return count;
}

struct error *scope_remark_on_field(struct expr_host *host, const char *name, const struct variable *variable) {
    const struct expr_member *field = variable->field;
    bool is_hidden = false;
    if (!host->frame.has_nameless_locals && !is_captured(field) && host->ops->has_outer_local) {
        TRY(ASK(host, has_outer_local, name, &is_hidden));
        /* A local class's own fields hide the locals around it. */
        is_hidden &= !is_numbered(variable->scope->signature);
    }
    if (!host->frame.has_nameless_locals && !is_hidden)
        return NULL;
    host_remark(host, "%s is the %s of %s here; %s", name, is_captured(field) ? "captured variable" : "field",
                class_name(host, field->holder),
                is_hidden ? "the local of that name is not captured, so it cannot be seen"
                          : "a local of that name cannot be seen, as the class was compiled without -g");
    return NULL;
}

/*
 * A constructor, or a lambda in one, has the outer instance as a parameter. From javac 18 on, the object keeps it only
 * if other methods need it. Gives that parameter and its class if the way to `scope` leads through it, and else the
 * frame's class.
 */
static struct error *find_start(struct expr_host *host, struct expr_class *scope, const struct expr_local **outer,
                                struct expr_class **class) {
    const struct expr_frame *frame = &host->frame;
    struct expr_class *match = NULL, *outer_class = NULL;
    TRY(receiver_find(host, scope, outer, class));
    if (*outer)
        return NULL;
    *class = frame->has_this ? frame->class : NULL;
    for (size_t i = 0; i < frame->local_count && !match && !outer_class; i++) {
        const struct expr_local *local = &frame->locals[i];
        if (!string_starts_with(local->name, "this$") || *local->signature != 'L')
            continue;
        /* A lambda of Kotlin's is a static method, which gets `this` in the same way. */
        if (frame->has_this || !string_equals(local->signature, frame->class->signature))
            TRY(class_find_superclass(host, frame->class, scope->signature, &match));
        if (!match)
            TRY(ASK(host, find_class, local->signature, frame->class, &outer_class));
        if (outer_class) {
            *outer = local;
            *class = outer_class;
        }
    }
    return NULL;
}

struct error *scope_find_class_of_this(struct expr_host *host, struct expr_class **out) {
    const struct expr_local *receiver, *outer;
    struct expr_class *receiver_class, *own;
    *out = host->frame.class;
    TRY(receiver_find(host, NULL, &receiver, &receiver_class));
    if (!receiver)
        return NULL;
    TRY(find_start(host, *out, &outer, &own));
    if (!own)
        *out = receiver_class;
    else if (outer != receiver)
        host_remark(host, "`this` is the %s here, and the innermost receiver is %s", class_name(host, *out),
                    receiver->name);
    return NULL;
}

static bool is_closure(const struct expr_class *class) {
    return class->super && string_equals(class->super->signature, "Lgroovy/lang/Closure;");
}

/* Groovy looks for a name in the closure's owner, unless the closure has been told to ask its delegate first. */
static struct error *go_to_owner(struct expr_host *host, struct expr_class **class, struct expr_value *object) {
    enum {
        OWNER_FIRST = 0,
        OWNER_ONLY = 2
    };
    struct expr_value fields[MOST_NAMED_FIELDS];
    TRY(object_read(host, object->object, (*class)->super, "owner delegate resolveStrategy", fields));
    if (fields[2].integer != OWNER_FIRST && fields[2].integer != OWNER_ONLY &&
        !objects_are_same(host, fields[0].object, fields[1].object))
        return error_new(ERROR_FAILED,
                         "this closure asks its delegate first; put getDelegate() or getOwner() before the name");
    *object = fields[0];
    return object->object ? ASK(host, class_of, object->object, class) : NULL;
}

static struct error *can_reach_instance(struct expr_host *host, struct expr_class *scope, bool *out) {
    const struct expr_local *outer;
    struct expr_class *class, *match = NULL;
    TRY(find_start(host, scope, &outer, &class));
    for (int steps = 0; class && steps < EXPR_NESTING_LIMIT; steps++) {
        const struct expr_member *link;
        TRY(class_find_superclass(host, class, scope->signature, &match));
        TRY(class_find_outer_field(host, class, &link));
        if (!match && is_closure(class))
            match = scope;
        if (match || !link)
            break;
        TRY(ASK(host, find_class, link->signature, link->holder, &class));
    }
    *out = match;
    return NULL;
}

struct error *expr_find_meaning(struct expr_host *host, const char *name, enum expr_meaning *out) {
    struct variable variable;
    TRY(scope_find_variable(&(struct evaluation){.host = host}, name, &variable));
    *out = variable.local ? EXPR_MEANS_LOCAL : EXPR_MEANS_NOTHING;
    bool is_reached = variable.field;
    if (is_reached && !(variable.field->access & ACC_STATIC))
        TRY(can_reach_instance(host, variable.scope, &is_reached));
    if (!is_reached || (host->frame.lacks_captures && !(variable.field->access & ACC_STATIC) &&
                        (is_captured(variable.field) || variable.scope != host->frame.class)))
        return NULL;
    *out = is_captured(variable.field) ? EXPR_MEANS_LOCAL : EXPR_MEANS_FIELD;
    return scope_remark_on_field(host, name, &variable);
}

struct error *scope_read_field(struct expr_host *host, uint64_t object, const struct expr_member *field,
                               struct expr_value *out) {
    TRY(ASK(host, read_fields, object, &field, 1, out));
    if (!host->frame.lacks_captures || field->holder != host->frame.class || !is_stored_first(field) ||
        (out->kind == 'F' ? out->single != 0 : out->integer != 0))
        return NULL;
    return error_new(ERROR_FAILED, "the constructor has yet to store %s; look in the caller's frame",
                     is_captured(field) ? field->name + strlen("val$") : "the outer instance");
}

struct error *scope_read_instance(struct expr_host *host, struct expr_class *scope, struct expr_value *out) {
    if (!host->frame.class)
        return error_new(ERROR_FAILED, "there is no `this` outside a frame");
    const struct expr_local *outer;
    struct expr_class *class;
    TRY(find_start(host, scope, &outer, &class));
    if (!class && host->frame.why_only_captured)
        return error_new(ERROR_FAILED, "this lambda has not captured a `this`, and %s", host->frame.why_only_captured);
    if (!class)
        return error_new(ERROR_FAILED, "there is no `this` in a static method, or in a lambda that does not use it");
    TRY(ASK(host, read_local, outer, out));
    for (int steps = 0; out->kind == EXPR_OBJECT && out->object; steps++) {
        struct expr_class *match;
        const struct expr_member *link;
        TRY(class_find_superclass(host, class, scope->signature, &match));
        if (match == scope)
            return NULL;
        /* The field's type tells what comes next. Kotlin, for one, skips classes that the name has. */
        TRY(class_find_outer_field(host, class, &link));
        if (is_closure(class) && steps < EXPR_NESTING_LIMIT) {
            TRY(go_to_owner(host, &class, out));
            continue;
        }
        if (link)
            TRY(ASK(host, find_class, link->signature, link->holder, &class));
        if (!link || !class || steps == EXPR_NESTING_LIMIT)
            return error_new(ERROR_FAILED, "this object keeps no reference to an enclosing %s",
                             class_name(host, scope));
        TRY(scope_read_field(host, out->object, link, out));
    }
    return error_new(ERROR_FAILED, "`this` is %s", out->kind == EXPR_ABSENT ? out->text : "not set yet");
}

struct error *refuse_unknown_name(struct expr_host *host, const char *name, const char *what) {
    if (*name == '$' && host->ops->read_variable)
        return error_new(ERROR_NOT_FOUND, "%s is not set; %s", name,
                         !name[1]                         ? "it is the last result"
                         : string_equals(name, "$return") ? "it is what a method returned at the last step out of one"
                                                          : "assign to it first");
    if (!host->frame.class)
        return error_new(ERROR_NOT_FOUND, "no %s is named %s; outside a frame, start with the name of a loaded class",
                         what, name);
    if (host->frame.why_only_captured)
        return error_new(ERROR_NOT_FOUND, "no %s is named %s in this lambda, which has only what it has captured: %s",
                         what, name, host->frame.why_only_captured);
    return error_new(ERROR_NOT_FOUND, "no %s is named %s in %s%s", what, name, class_name(host, host->frame.class),
                     host->frame.lacks_names ? "; compile it with -g for the names of its locals" : "");
}
