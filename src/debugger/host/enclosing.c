#include "debugger/host/enclosing.h"

#include "base/cstring.h"
#include "debugger/host/scope.h"
#include "debugger/program/frames.h"
#include "debugger/program/places.h"

enum {
    FARTHEST_FRAME = 1000
};

#define LAMBDA_PREFIX "lambda$"

struct lambda {
    const struct expr_member *method;
    int first_line;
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

/*
 * Where that method makes the lambda, as near as lines tell: `now` if it is on that line. -1 if the lambda is not
 * within its text, or the call has yet to get there.
 */
static struct error *find_creation(struct debugger *debugger, const struct lambda *lambda, struct jdwp_location now,
                                   int64_t *index) {
    struct class *class = (struct class *)lambda->method->holder;
    const struct expr_member *method = class_method(class, now.method);
    *index = -1;
    if (!method || method == lambda->method || !is_named_after(lambda->method->name, method->name))
        return NULL;
    struct lines lines;
    TRY(method_lines(debugger, class, method->id, &lines));
    int nearest = 0, line_now = 0;
    int64_t earliest = 0;
    bool ends_after = !has_namesake(method);
    for (size_t i = 0; i < lines.count; i++) {
        const struct line_start *each = &lines.items[i];
        if (each->line <= lambda->first_line && each->line >= nearest) {
            earliest = each->line > nearest ? each->index : earliest;
            nearest = each->line;
            *index = each->index;
        }
        line_now = each->index <= now.index ? each->line : line_now;
        ends_after |= each->line >= lambda->first_line;
    }
    *index = !ends_after || !nearest || now.index < earliest ? -1 : line_now == nearest ? now.index : *index;
    return NULL;
}

static const struct expr_local *find_local(const struct expr_frame *frame, const char *name) {
    for (size_t i = 0; i < frame->local_count; i++)
        if (string_equals(frame->locals[i].name, name))
            return &frame->locals[i];
    return NULL;
}

static struct error *check_same(struct expr_host *host, const struct expr_local *own, const struct expr_local *other,
                                bool *is_same) {
    struct expr_value a, b;
    TRY(host->ops->read_local(host, own, &a));
    TRY(host->ops->read_local(host, other, &b));
    host->remark = NULL; /* No result comes of these reads. */
    *is_same &= a.kind == b.kind && a.integer == b.integer;
    return NULL;
}

/* A call whose variables differ from what the lambda has captured is another than the one that made it. */
static struct error *add_frame(struct debugger *debugger, struct jdwp_location now, int64_t creation, size_t distance,
                               bool *is_added) {
    struct expr_host *host = &debugger->host;
    struct expr_frame outer, at_creation, *frame = &host->frame;
    TRY(scope_at(debugger, now, &outer, NULL));
    now.index = creation;
    TRY(scope_at(debugger, now, &at_creation, NULL));
    *is_added = !outer.lacks_names;
    struct expr_local *locals =
        arena_allocate(&debugger->state.arena, frame->local_count + outer.local_count, sizeof *locals);
    size_t count = 0;
    for (; count < frame->local_count; count++)
        locals[count] = frame->locals[count];
    for (size_t i = 0; i < outer.local_count && *is_added; i++) {
        struct expr_local local = outer.locals[i];
        const struct expr_local *then = find_local(&at_creation, local.name), *own = find_local(frame, local.name);
        if (!then || then->slot != local.slot)
            continue;
        local.slot = slot_in_caller(local.slot, distance);
        if (own)
            TRY(check_same(host, own, &local, is_added));
        else
            locals[count++] = local;
    }
    if (frame->has_this && outer.has_this && *is_added)
        TRY(check_same(host, NULL, &(struct expr_local){"this", "L", .slot = slot_in_caller(0, distance)}, is_added));
    if (!*is_added)
        return NULL;
    frame->locals = locals;
    frame->local_count = count;
    if (!frame->has_this && outer.has_this)
        debugger->distance_of_this = distance;
    frame->has_this |= outer.has_this;
    return NULL;
}

/* Leaves its method NULL if the location is in no lambda. */
static struct error *read_lambda(struct debugger *debugger, struct jdwp_location location, struct lambda *out) {
    struct class *class = (struct class *)debugger->host.frame.class;
    const struct expr_member *method = class ? class_method(class, location.method) : NULL;
    struct lines lines = {0};
    if (method && string_starts_with(method->name, LAMBDA_PREFIX))
        TRY(method_lines(debugger, class, method->id, &lines));
    *out = lines.count ? (struct lambda){method, lines.items[0].line} : (struct lambda){0};
    return NULL;
}

struct error *host_add_enclosing(struct debugger *debugger) {
    struct debugger_frame key = debugger->host_frame;
    struct lambda lambda;
    size_t count = 0;
    TRY(read_lambda(debugger, debugger->host_location, &lambda));
    if (!lambda.method || debugger->host.frame.lacks_names)
        return NULL;
    TRY(frame_count(debugger, key.thread, &count));
    for (size_t distance = 1; lambda.method && distance < MIN_OF(count - key.depth, (size_t)FARTHEST_FRAME);
         distance++) {
        struct frame frame;
        int64_t creation = -1;
        bool is_added = false;
        TRY(frame_at(debugger, (struct debugger_frame){key.thread, key.depth + distance}, &frame));
        if (frame.location.type == debugger->host_location.type)
            TRY(find_creation(debugger, &lambda, frame.location, &creation));
        struct error *error = creation >= 0 ? add_frame(debugger, frame.location, creation, distance, &is_added) : NULL;
        if (error && (debugger->wire.failure || debugger->wire.is_stalled))
            return error;
        is_added &= !error;
        error_free(error); /* The lambda's own variables are of use without those of a frame that cannot be read. */
        if (is_added && creation != frame.location.index && !debugger->doubtful_distance)
            debugger->doubtful_distance = distance;
        if (is_added)
            TRY(read_lambda(debugger, frame.location, &lambda));
    }
    return NULL;
}

const char *enclosing_doubt(const struct debugger *debugger, const struct expr_local *local) {
    bool is_doubtful = debugger->doubtful_distance && distance_of_local(debugger, local) >= debugger->doubtful_distance;
    return is_doubtful ? "what the lambda has not captured is from the nearest call of the method around it, and "
                         "another call may have made the lambda"
                       : NULL;
}
