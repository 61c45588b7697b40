#include "debugger/host/enclosing.h"

#include "base/cstring.h"
#include "debugger/host/scope.h"
#include "debugger/program/code.h"
#include "debugger/program/frames.h"
#include "debugger/program/places.h"
#include "debugger/session/skipped.h"

enum {
    FARTHEST_FRAME = 1000
};

#define LAMBDA_PREFIX "lambda$"

struct lambda {
    const struct expr_member *method;
    int first_line;
    size_t distance;          /* From the host's frame to the lambda's. */
    uint64_t object;          /* The one that is running it, or 0 if that is not known. */
    struct expr_class *class; /* Of that object. */
    bool captures;            /* Then each evaluation of the lambda makes a new object. Else all give the same one. */
    bool has_passed_program;  /* Code that is not skipped lies between it and the call that is being looked at. */
};

/* A call of the method around the lambda. */
struct call {
    size_t distance;
    struct jdwp_location now;
    int64_t creation; /* Where it makes the lambda, as near as lines tell: now, if it is on that line. */
    struct expr_frame scope;
    size_t argument_count;
    const char *objection; /* Or NULL: what shows that it has not made the lambda. */
    bool is_doubtful;
};

/* javac names a lambda after the method that it is in. That of JDK 8 says null for one within a lambda. */
static bool is_named_after(const char *lambda, const char *method) {
    const char *stem = lambda + strlen(LAMBDA_PREFIX);
    if (string_starts_with(method, LAMBDA_PREFIX))
        return string_starts_with(stem, "null$") || !strncmp(lambda, method, strrchr(method, '$') - method + 1);
    method = string_equals(method, "<init>") ? "new" : string_equals(method, "<clinit>") ? "static" : method;
    return string_starts_with(stem, method) && stem[strlen(method)] == '$';
}

static bool has_namesake(const struct expr_member *method) {
    const struct expr_class *class = method->holder;
    for (const struct expr_member *other = class->methods; other < class->methods + class->method_count; other++)
        if (other != method && string_equals(other->name, method->name))
            return true;
    return string_starts_with(method->name, LAMBDA_PREFIX);
}

/* Leaves `creation` at -1 if the lambda is not within the text of the call's method. */
static struct error *find_creation(struct debugger *debugger, const struct lambda *lambda, struct call *call) {
    struct class *class = (struct class *)lambda->method->holder;
    const struct expr_member *method = call->now.type == class->base.id ? class_method(class, call->now.method) : NULL;
    call->creation = -1;
    if (!method || method == lambda->method || !is_named_after(lambda->method->name, method->name))
        return NULL;
    struct lines lines;
    TRY(method_lines(debugger, class, method->id, &lines));
    int nearest = 0, line_now = 0;
    int64_t earliest = 0, latest = 0;
    bool ends_after = !has_namesake(method);
    for (size_t i = 0; i < lines.count; i++) {
        const struct line_start *each = &lines.items[i];
        if (each->line <= lambda->first_line && each->line >= nearest) {
            earliest = each->line > nearest ? each->index : earliest;
            nearest = each->line;
            latest = each->index;
        }
        line_now = each->index <= call->now.index ? each->line : line_now;
        ends_after |= each->line >= lambda->first_line;
    }
    if (ends_after && nearest)
        call->creation = line_now == nearest ? call->now.index : latest;
    if (call->now.index < earliest)
        call->objection = "it is at an earlier line than the lambda";
    return NULL;
}

static const struct expr_local *find_local(const struct expr_frame *frame, const char *name) {
    for (size_t i = 0; i < frame->local_count; i++)
        if (string_equals(frame->locals[i].name, name))
            return &frame->locals[i];
    return NULL;
}

static struct error *frame_below(struct debugger *debugger, size_t distance, struct frame *frame) {
    struct debugger_frame key = debugger->host_frame;
    return frame_at(debugger, (struct debugger_frame){key.thread, key.depth + distance}, frame);
}

static struct error *read_quietly(struct expr_host *host, const struct expr_local *local, struct expr_value *value) {
    struct error *error = host->ops->read_local(host, local, value);
    host->remark = NULL; /* No result comes of this read. */
    return error;
}

static struct expr_local in_caller(struct expr_local local, size_t distance) {
    local.slot = slot_in_caller(local.slot, distance);
    return local;
}

static const struct expr_local THIS = {.name = "this", .signature = "L"};

/* NULL stands for the lambda's `this`. */
static struct error *compare_captured(struct expr_host *host, const struct expr_local *own, struct expr_local other,
                                      struct call *call) {
    struct expr_value a, b;
    other = in_caller(other, call->distance);
    TRY(read_quietly(host, own, &a));
    TRY(read_quietly(host, &other, &b));
    if (!call->objection && (a.kind != b.kind || a.integer != b.integer))
        call->objection = arena_printf(&host->arena, "its `%s` differs from the one that was captured", other.name);
    return NULL;
}

/* Leaves the call with the variables that the lambda could have captured, and has not. */
static struct error *compare_variables(struct debugger *debugger, struct call *call) {
    struct expr_host *host = &debugger->host;
    struct expr_frame at_creation;
    struct jdwp_location creation = call->now;
    creation.index = call->creation;
    TRY(scope_at(debugger, creation, &at_creation, NULL));
    struct expr_local *locals = (struct expr_local *)call->scope.locals;
    size_t kept = 0;
    for (size_t i = 0; i < call->scope.local_count; i++) {
        const struct expr_local *then = find_local(&at_creation, locals[i].name);
        const struct expr_local *own = find_local(&host->frame, locals[i].name);
        if (!then || then->slot != locals[i].slot)
            continue;
        if (own)
            TRY(compare_captured(host, own, locals[i], call));
        else
            locals[kept++] = locals[i];
    }
    call->scope.local_count = kept;
    return host->frame.has_this && call->scope.has_this ? compare_captured(host, NULL, THIS, call) : NULL;
}

/* What the arguments of one frame hold. */
struct sighting {
    const struct expr_local *same; /* Or NULL: the one with the lambda's object. */
    bool has_twin;                 /* Another object of the same lambda. */
};

static struct error *search_arguments(struct debugger *debugger, const struct lambda *lambda,
                                      const struct expr_frame *scope, size_t count, size_t distance,
                                      struct sighting *out) {
    struct expr_host *host = &debugger->host;
    for (size_t i = 0; i < count && lambda->object; i++) {
        struct expr_local local = in_caller(scope->locals[i], distance);
        struct expr_value value = {0};
        struct expr_class *class = NULL;
        if (*local.signature == 'L')
            error_free(read_quietly(host, &local, &value)); /* One that cannot be read shows nothing. */
        if (value.kind == EXPR_OBJECT && value.object)
            TRY(host->ops->class_of(host, value.object, &class));
        if (class && value.object == lambda->object)
            out->same = &scope->locals[i];
        else
            out->has_twin |= class == lambda->class;
    }
    return NULL;
}

/*
 * Calls with equal variables are told apart by the lambda's object: the call that has made it may be handing it on,
 * and was not given it.
 */
static struct error *trace_object(struct debugger *debugger, const struct lambda *lambda, struct call *call) {
    struct sighting given = {0}, handed_on = {0};
    struct bytecode code;
    struct constant_pool pool;
    struct class *class = (struct class *)call->scope.class;
    TRY(method_code(debugger, class_method(class, call->now.method), &code));
    /* A chain of calls runs its lambdas from its last line. */
    bool is_in_statement = call->creation == call->now.index;
    if (!is_in_statement && class_read_constants(debugger, class, &pool)) {
        is_in_statement = bytecode_is_one_statement(&pool, code, (size_t)call->creation, (size_t)call->now.index);
        constant_pool_free(&pool);
    }
    TRY(search_arguments(debugger, lambda, &call->scope, call->argument_count, call->distance, &given));
    if (is_in_statement) {
        struct frame callee;
        struct expr_frame scope;
        size_t count = 0;
        TRY(frame_below(debugger, call->distance - 1, &callee));
        TRY(scope_at(debugger, callee.location, &scope, &count));
        TRY(search_arguments(debugger, lambda, &scope, count, call->distance - 1, &handed_on));
    }
    if (given.same && !bytecode_stores_object_in(code, given.same->slot) && (lambda->captures || !handed_on.same))
        call->objection = arena_printf(&debugger->host.arena, "it was given the lambda as `%s`", given.same->name);
    else if (handed_on.has_twin && !handed_on.same)
        call->objection = "it is passing on another object of that lambda";
    /* The program's own code may have kept the lambda of an earlier call. */
    call->is_doubtful = !is_in_statement || (lambda->has_passed_program && !(lambda->captures && handed_on.same));
    return NULL;
}

static struct error *examine_call(struct debugger *debugger, const struct lambda *lambda, struct call *call) {
    TRY(scope_at(debugger, call->now, &call->scope, &call->argument_count));
    if (!call->objection)
        TRY(trace_object(debugger, lambda, call));
    return call->objection ? NULL : compare_variables(debugger, call);
}

static void add_variables(struct debugger *debugger, const struct call *call) {
    struct expr_frame *frame = &debugger->host.frame;
    size_t count = frame->local_count + call->scope.local_count;
    struct expr_local *locals = arena_allocate(&debugger->state.arena, count, sizeof *locals);
    for (size_t i = 0; i < count; i++)
        locals[i] = i < frame->local_count ? frame->locals[i]
                                           : in_caller(call->scope.locals[i - frame->local_count], call->distance);
    frame->locals = locals;
    frame->local_count = count;
    if (!frame->has_this && call->scope.has_this)
        debugger->distance_of_this = call->distance;
    frame->has_this |= call->scope.has_this;
    if (call->is_doubtful && !debugger->doubtful_distance)
        debugger->doubtful_distance = call->distance;
}

/* The frame below a lambda's is of the class that the JVM has made for it. */
static struct error *find_object(struct debugger *debugger, struct lambda *lambda) {
    struct frame below;
    TRY(frame_below(debugger, lambda->distance + 1, &below));
    struct class *class = class_of_id(debugger, below.location.tag, below.location.type);
    TRY(class_load_signature(debugger, class));
    if (!strstr(class->name, "$$Lambda"))
        return NULL;
    TRY(class_load_shape(debugger, class));
    struct expr_value object;
    struct expr_local local = in_caller(THIS, lambda->distance + 1);
    TRY(read_quietly(&debugger->host, &local, &object));
    lambda->object = object.kind == EXPR_OBJECT ? object.object : 0;
    lambda->class = &class->base;
    for (size_t i = 0; i < class->base.field_count; i++)
        lambda->captures |= !(class->base.fields[i].access & ACC_STATIC);
    return NULL;
}

/* The lambda's own variables are of use without what cannot be read. */
static struct error *keep_if_fatal(const struct debugger *debugger, struct error *error) {
    if (debugger->wire.failure || debugger->wire.is_stalled)
        return error;
    error_free(error);
    return NULL;
}

/* Leaves its method NULL if the location is in no lambda. */
static struct error *read_lambda(struct debugger *debugger, struct jdwp_location location, size_t distance,
                                 struct lambda *out) {
    struct class *class = (struct class *)debugger->host.frame.class;
    const struct expr_member *method = class ? class_method(class, location.method) : NULL;
    struct lines lines = {0};
    if (method && string_starts_with(method->name, LAMBDA_PREFIX))
        TRY(method_lines(debugger, class, method->id, &lines));
    *out = lines.count ? (struct lambda){method, lines.items[0].line, .distance = distance} : (struct lambda){0};
    return out->method ? keep_if_fatal(debugger, find_object(debugger, out)) : NULL;
}

static struct error *pass_frame(struct debugger *debugger, struct lambda *lambda, struct jdwp_location location) {
    if (lambda->has_passed_program)
        return NULL;
    struct class *class = class_of_id(debugger, location.tag, location.type);
    TRY(class_load_signature(debugger, class));
    lambda->has_passed_program = !strstr(class->name, "$$Lambda") && !skipped_from(debugger, class->name, "");
    return NULL;
}

struct error *host_add_enclosing(struct debugger *debugger) {
    struct expr_host *host = &debugger->host;
    struct lambda lambda;
    size_t count = 0;
    if (host->frame.lacks_names)
        return NULL;
    TRY(read_lambda(debugger, debugger->host_location, 0, &lambda));
    if (lambda.method)
        TRY(frame_count(debugger, debugger->host_frame.thread, &count));
    const char *why = NULL;
    for (size_t distance = 1;
         lambda.method && distance < MIN_OF(count - debugger->host_frame.depth, (size_t)FARTHEST_FRAME); distance++) {
        struct frame frame;
        TRY(frame_below(debugger, distance, &frame));
        struct call call = {distance, .now = frame.location};
        TRY(find_creation(debugger, &lambda, &call));
        struct error *error = call.creation >= 0 ? examine_call(debugger, &lambda, &call) : NULL;
        if (error || call.scope.lacks_names)
            call.objection = "its variables cannot be read";
        TRY(keep_if_fatal(debugger, error));
        if (call.creation >= 0 && !call.objection) {
            why = NULL;
            add_variables(debugger, &call);
            TRY(read_lambda(debugger, call.now, distance, &lambda));
            continue;
        }
        if (call.creation >= 0 && !why)
            why = arena_printf(&debugger->state.arena, "frame %zu does not count as the call that made it, since %s",
                               debugger->host_frame.depth + distance, call.objection);
        TRY(pass_frame(debugger, &lambda, frame.location));
    }
    if (lambda.method)
        host->frame.why_only_captured = why ? why : "the call that made it is not on this thread's stack";
    return NULL;
}

const char *enclosing_doubt(const struct debugger *debugger, const struct expr_local *local) {
    bool is_doubtful = debugger->doubtful_distance && distance_of_local(debugger, local) >= debugger->doubtful_distance;
    return is_doubtful ? "what the lambda has not captured is from the nearest call of the method around it, and "
                         "another call may have made the lambda"
                       : NULL;
}
