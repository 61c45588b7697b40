#include "postmortem/query/terms.h"

#include "analysis/phrases.h"
#include "base/cstring.h"
#include "base/text.h"
#include "expr/types/conversions.h"

enum {
    INSTANCES_IN_A_BATCH = 1024 /* The texts of their values are freed together. */
};

static const struct expr_limits CELL_LIMITS = {.depth = 1, .elements = 10, .characters = 200, .length = 300};

/* Up to the first comma outside brackets and quotes. */
static size_t length_of_first(const char *source) {
    int depth = 0;
    char quote = 0;
    const char *next = source;
    for (; *next && (*next != ',' || depth || quote); next++) {
        if (quote && *next == '\\' && next[1])
            next++;
        else if (quote)
            quote = *next == quote ? 0 : quote;
        else if (*next == '"' || *next == '\'')
            quote = *next;
        else
            depth += !!strchr("([{", *next) - !!strchr(")]}", *next);
    }
    return next - source;
}

struct error *terms_add(term_list *terms, struct arena *arena, const char *option, const char *source,
                        bool takes_several, struct query_fault *fault) {
    while (source) {
        source += strspn(source, " ");
        size_t length = takes_several ? length_of_first(source) : strlen(source);
        struct term term = {.option = option, .source = arena_copy_text(arena, source, length)};
        struct expr *expr;
        struct error *error = expr_parse(term.source, &expr, &term.column);
        if (error) {
            *fault = (struct query_fault){term.source, term.column};
            return error;
        }
        expr_free(expr);
        VECTOR_PUSH(terms, term);
        source = source[length] ? source + length + 1 : NULL;
    }
    return NULL;
}

void terms_free(term_list *terms) {
    VECTOR_EACH (term, terms) {
        MAP_EACH (entry, &term->expr_by_shape)
            expr_free(entry->value);
        map_free(&term->expr_by_shape);
        error_free(term->first_error);
    }
    VECTOR_FREE(terms);
}

void term_scope_open(struct term_scope *scope, struct heap *heap) {
    *scope = (struct term_scope){.view = expr_view_open(heap->objects), .heap = heap};
    scope->view->compares_texts = true;
    VECTOR_EACH (shape, &heap->shapes) {
        if (string_equals((*shape)->klass->name, "java.lang.Object"))
            scope->object_class = (*shape)->klass;
    }
}

void term_scope_close(struct term_scope *scope) {
    error_free(scope->failure);
    expr_view_close(scope->view);
}

static struct local local_of(const char *name, const char *signature, uint64_t bits) {
    return (struct local){.name = name, .signature = signature, .value = {.type = *signature, .bits = bits}};
}

void term_scope_enter(struct term_scope *scope, const struct instance *instance) {
    struct klass *klass = instance->shape->klass;
    if (++scope->entered % INSTANCES_IN_A_BATCH == 0) {
        scope->view->remark = NULL;
        arena_free(&scope->view->arena);
    }
    scope->locals[0] = local_of("this", OBJECT_SIGNATURE, instance->address);
    scope->locals[1] = local_of("$shallow", "J", instance->own_bytes);
    scope->locals[2] = local_of("$retained", "J", instance->retained_bytes);
    if (klass->is_array)
        scope->locals[3] = local_of("length", "I", objects_length(scope->heap->objects, instance->address));
    /* No code lies in an array's class, so names are looked up as in that of Object. */
    if (instance->shape != scope->instance.shape)
        expr_view_enter_frame(scope->view, klass->is_array && scope->object_class ? scope->object_class : klass,
                              (struct frame_locals){.count = 3 + klass->is_array, .items = scope->locals});
    scope->instance = *instance;
}

static struct error *find_expr(struct term_scope *scope, struct term *term, struct expr **out) {
    *out = map_get(&term->expr_by_shape, scope->instance.shape->index);
    if (*out)
        return NULL;
    TRY(expr_parse(term->source, out, NULL));
    expr_pin(*out);
    map_put(&term->expr_by_shape, scope->instance.shape->index, *out);
    return NULL;
}

static void count_failure(struct term_scope *scope, struct term *term, struct error *error, size_t column) {
    bool lacks_answer = error->kind != ERROR_FAILED;
    if (!term->failed++ || (lacks_answer && !term->lacks_answers)) {
        error_free(term->first_error);
        term->first_error = error_new(error->kind, "%s", error->message);
        term->column = column;
    }
    term->lacks_answers |= lacks_answer;
    error_free(scope->failure);
    scope->failure = error;
}

void term_refuse(struct term_scope *scope, struct term *term, struct error *error) {
    count_failure(scope, term, error, 1);
}

/* Tests it if `is_true` is given. */
static bool run(struct term_scope *scope, struct term *term, bool *is_true, struct expr_value *value) {
    size_t searches = expr_view_searches(scope->view), parsed = term->expr_by_shape.count, column = 1;
    struct expr *expr;
    struct error *error = find_expr(scope, term, &expr);
    if (!error)
        error =
            is_true ? expr_test(scope->view, expr, is_true, &column) : expr_evaluate(scope->view, expr, value, &column);
    term->tried++;
    if (!error)
        return true;
    /* A class that is found is not searched for again, so more searches than trees have found none. */
    if (searches != expr_view_searches(scope->view) && error->kind != ERROR_FAILED &&
        ++term->failed_searches > parsed + 1)
        scope->hopeless = term;
    count_failure(scope, term, error, column);
    return false;
}

bool term_test(struct term_scope *scope, struct term *term, bool *out) {
    return run(scope, term, out, NULL);
}

bool term_evaluate(struct term_scope *scope, struct term *term, struct expr_value *out) {
    if (!run(scope, term, NULL, out))
        return false;
    struct error *error = value_unbox(scope->view, *out, out);
    if (error)
        term_refuse(scope, term, error);
    return !error;
}

struct listed_value term_show(struct term_scope *scope, struct term *term, bool is_counted, struct arena *arena) {
    struct listed_value out = {.shown.name = term->source};
    struct buffer text = {0};
    struct expr_value value = {0};
    uint64_t tried = term->tried, failed = term->failed;
    if (!run(scope, term, NULL, &value)) {
        out.failure = arena_copy_string(arena, scope->failure->message);
        buffer_add_char(&text, '<');
        text_add_escaped(&text, out.failure);
        buffer_add_char(&text, '>');
    } else if (!expr_print(scope->view, value, CELL_LIMITS, &text)) {
        warn_partial(scope->heap->jvm->warnings, "a part of a value cannot be read; the reason stands in its place");
    }
    out.shown.text = arena_copy_string(arena, buffer_string(&text));
    if (!out.failure)
        expr_view_show(scope->view, value, EXPR_IN_FULL.characters, arena, &out.shown);
    if (!is_counted) {
        term->tried = tried;
        term->failed = failed;
    }
    buffer_free(&text);
    return out;
}

struct error *term_conclude(const struct term_scope *scope, const struct term *term, const char *effect,
                            struct query_fault *fault) {
    if (!term->failed)
        return NULL;
    if (scope->hopeless == term || term->failed == term->tried) {
        *fault = (struct query_fault){term->source, term->column};
        return error_new(term->first_error->kind, "%s", term->first_error->message);
    }
    struct arena arena = {0};
    (term->lacks_answers ? warn_partial : warn_remark)(
        scope->heap->jvm->warnings, "--%s %s has no value for %s, %s; for example, %s", term->option, term->source,
        phrase_count(&arena, term->failed, "instance"), effect, term->first_error->message);
    arena_free(&arena);
    return NULL;
}
