#include "agent/conditions/conditions.h"

#include "agent/conditions/host.h"
#include "agent/conditions/notes.h"
#include "agent/events/filters.h"
#include "agent/gate/gate.h"
#include "expr/expr.h"

struct message_part {
    struct expr *expression;
    char *text; /* If there is no expression. */
};

struct condition {
    struct expr *test; /* NULL if every hit passes. */
    VECTOR(struct message_part) message;
    struct scope scope;
};

static bool parse(const char *source, struct expr **out) {
    struct error *error = expr_parse(source, out, NULL);
    error_free(error); /* The reply can only be ILLEGAL_ARGUMENT. */
    if (!error)
        expr_pin(*out);
    return !error;
}

enum jdwp_error condition_read(struct jdwp_reader *in, struct arena *arena, struct condition **out) {
    struct condition *condition = memory_allocate(1, sizeof *condition);
    const char *test = types_copy_name(arena, jdwp_read_string(in, arena));
    bool is_valid = !*test || parse(test, &condition->test);
    for (size_t left = jdwp_read_count(in, 5); left && is_valid; left--) {
        bool is_expression = jdwp_read_byte(in);
        const char *text = types_copy_name(arena, jdwp_read_string(in, arena));
        struct message_part part = {.text = is_expression ? NULL : memory_copy_string(text)};
        is_valid = !is_expression || parse(text, &part.expression);
        if (is_valid)
            VECTOR_PUSH(&condition->message, part);
    }
    if (!is_valid || in->failed) {
        condition_free(condition);
        return JDWP_ERROR_ILLEGAL_ARGUMENT;
    }
    *out = condition;
    return JDWP_ERROR_NONE;
}

void condition_attach(JNIEnv *env, struct condition *condition, struct request *request) {
    GATE_ASSERT_LOCKED();
    const struct filter *location = request_filter(request, JDWP_MODIFIER_LOCATION_ONLY);
    scope_open(env, &condition->scope, location->method, location->index);
    request->condition = condition;
    request->free_condition = condition_free;
}

void condition_free(struct condition *condition) {
    JNIEnv *env;
    if (!condition)
        return;
    if (condition->test)
        expr_free(condition->test);
    VECTOR_EACH (part, &condition->message) {
        if (part->expression)
            expr_free(part->expression);
        free(part->text);
    }
    VECTOR_FREE(&condition->message);
    if (condition->scope.types && (*jvm.java)->GetEnv(jvm.java, (void **)&env, JNI_VERSION_1_6) == JNI_OK)
        scope_close(env, &condition->scope);
    free(condition);
}

/* A call leaves the gate, and the debugger may clear the request meanwhile. */
static bool is_over(const struct hit_host *host, const struct request *request) {
    return host->cannot_reenter || request->is_cleared || request->condition->scope.is_disabled;
}

static void warn(const struct hit_host *host, const struct request *request, const char *text) {
    if (!is_over(host, request))
        notes_send(host->event->env, host->event->thread, request->id, JDWP_NOTE_WARNING, text);
}

static void log_message(struct hit_host *host, const struct request *request) {
    struct buffer text = {0};
    VECTOR_EACH (part, &request->condition->message) {
        if (!part->expression)
            buffer_add_string(&text, part->text);
        else if (!is_over(host, request))
            expr_add_message_part(&host->expr, part->expression, &text);
    }
    if (!is_over(host, request))
        notes_send(host->event->env, host->event->thread, request->id, JDWP_NOTE_LOG, buffer_string(&text));
    buffer_free(&text);
}

static bool is_posted(struct hit_host *host, struct event *event, struct request *request) {
    const struct condition *condition = request->condition;
    bool holds = true;
    struct error *error = condition->test ? expr_test(&host->expr, condition->test, &holds, NULL) : NULL;
    if (UNLIKELY(error)) {
        if (condition->message.count && expr_is_new_failure(condition->test, error))
            warn(host, request, arena_printf(&host->expr.arena, EXPR_NOT_LOGGED, error->message));
        else if (!condition->message.count && !is_over(host, request))
            notes_send(event->env, event->thread, request->id, JDWP_NOTE_CONDITION_FAILED, error->message);
        error_free(error);
        return !condition->message.count;
    }
    if (!holds || is_over(host, request) || !event_passes_counts(event, request))
        return false;
    if (condition->message.count)
        log_message(host, request);
    return !condition->message.count;
}

bool conditions_apply(struct event *event) {
    struct hit_host host = {.cannot_reenter = false};
    size_t kept = 0;
    VECTOR_EACH (match, &event->matches) {
        struct request *request = match->request;
        bool stays = true;
        if (request->condition && !is_over(&host, request)) {
            hit_host_open(&host, &request->condition->scope, event, request->id);
            stays = is_posted(&host, event, request);
            if (UNLIKELY(host.expr.remark))
                warn(&host, request, host.expr.remark);
            hit_host_close(&host);
        }
        if (stays && !(request->condition && request->condition->scope.is_disabled))
            event->matches.items[kept++] = *match;
        else
            requests_release(request);
    }
    event->matches.count = kept;
    return !host.cannot_reenter;
}
