/* What an object says of itself when its methods are called: its text, and the elements of a library's collection. */
#include "base/cstring.h"
#include "debugger/host/host.h"
#include "debugger/host/rescue.h"
#include "debugger/inspection/variables.h"
#include "debugger/session/session.h"
#include "expr/types/overloads.h"

#include <inttypes.h>

enum {
    ELEMENTS_LISTED = 100,
    MOST_ELEMENTS = 10000,
    MOST_ROWS = ELEMENTS_LISTED + 3,
};

/* The first row that a class descends from counts. No row takes a plain Iterable, which may be good for one use. */
static const struct collection_kind {
    const char *signature;
    const char *elements; /* Leads to a java.util.Collection, or to a Scala iterator. NULL if it must be left alone. */
    const char *key, *value; /* Of an entry. */
    bool is_of_scala;
} collection_kinds[] = {
    {.signature = "Ljava/util/Collection;", ""},
    {.signature = "Ljava/util/Map;", ".entrySet()", ".getKey()", ".getValue()"},
    {.signature = "Lcom/google/common/collect/Multimap;", ".entries()", ".getKey()", ".getValue()"},
    {.signature = "Lcom/google/common/collect/Table;", ".cellSet()"},
    /* These compute their elements, and may have no end. */
    {.signature = "Lscala/collection/immutable/Stream;"},
    {.signature = "Lscala/collection/immutable/LazyList;"},
    {.signature = "Lscala/collection/View;"},
    {.signature = "Lscala/collection/TraversableView;"},
    {.signature = "Lscala/collection/Map;", ".iterator()", "._1()", "._2()", true},
    {.signature = "Lscala/collection/Iterable;", ".iterator()", NULL, NULL, true},
};

struct viewing {
    struct debugger *debugger;
    struct arena *arena;
    uint64_t object;
    const struct collection_kind *kind; /* Or NULL. */
    bool has_text;
    struct debugger_variables *rows;
};

static struct error *find_kind(struct expr_host *host, struct expr_class *class, const struct collection_kind **out) {
    struct expr_class *match = NULL;
    for (size_t i = 0; i < COUNT_OF(collection_kinds) && !match; i++) {
        TRY(class_find_ancestor(host, class, collection_kinds[i].signature, &match));
        *out = match ? &collection_kinds[i] : NULL;
    }
    return NULL;
}

/* That of Object says nothing, and the one that javac writes for a record, which is final, nothing new. */
static struct error *has_telling_text(struct expr_host *host, struct expr_class *class, bool *out) {
    member_vector methods = {0};
    struct error *error = overloads_list(host, class, "toString", &methods);
    bool is_record = class->super && string_equals(class->super->signature, "Ljava/lang/Record;");
    VECTOR_EACH (method, &methods)
        if (!method_parameter_count(*method))
            *out = (*method)->holder->super && !(is_record && (*method)->access & ACC_FINAL);
    VECTOR_FREE(&methods);
    return error;
}

static struct error *plan(struct viewing *viewing, bool is_asked) {
    struct expr_host *host = &viewing->debugger->host;
    struct expr_class *class;
    if (!is_asked && expr_is_understood(host, viewing->object))
        return NULL;
    TRY(ASK(host, class_of, viewing->object, &class));
    TRY(find_kind(host, class, &viewing->kind));
    /* A collection's text is as long as the collection. */
    viewing->has_text = !viewing->kind;
    if (!viewing->kind && !is_asked)
        TRY(has_telling_text(host, class, &viewing->has_text));
    viewing->kind = viewing->kind && viewing->kind->elements ? viewing->kind : NULL;
    return NULL;
}

static struct error *call(struct viewing *viewing, uint64_t object, const char *calls, struct expr_value *out) {
    struct expr_host *host = &viewing->debugger->host;
    return expr_run(host, arena_printf(&host->arena, "@%" PRIu64 "%s", object, calls), out, NULL);
}

static void add_row(struct viewing *viewing, const char *name, struct error *error, struct expr_value value) {
    viewing->rows->items[viewing->rows->count++] =
        make_variable(viewing->arena, name, value_or_reason(viewing->debugger, error, value), (struct expr_place){0});
}

static struct error *copy_elements(struct viewing *viewing, size_t first, size_t count, struct expr_value *array) {
    struct arena *arena = &viewing->debugger->host.arena;
    const char *calls =
        viewing->kind->is_of_scala
            ? arena_printf(arena, "%s.drop(%zu).take(%zu).toArray(scala.reflect.ClassTag$.MODULE$.AnyRef())",
                           viewing->kind->elements, first, count)
            : arena_printf(arena, "%s.stream().skip(%zu).limit(%zu).toArray()", viewing->kind->elements, first, count);
    TRY(call(viewing, viewing->object, calls, array));
    return array->kind == EXPR_OBJECT && array->object ? NULL : error_new(ERROR_FAILED, "it gives no array");
}

static struct error *add_element(struct viewing *viewing, size_t index, struct expr_value element) {
    struct expr_host *host = &viewing->debugger->host;
    const char *name = arena_printf(&host->arena, "[%zu]", index);
    if (viewing->kind->key && element.object) {
        struct expr_value key;
        struct expr_summary summary;
        TRY(call(viewing, element.object, viewing->kind->key, &key));
        TRY(call(viewing, element.object, viewing->kind->value, &element));
        expr_summarize(host, &key, 1, EXPR_IN_BRIEF, &summary);
        name = summary.text;
    }
    add_row(viewing, name, NULL, element);
    return NULL;
}

static struct error *add_elements(struct viewing *viewing, size_t first, bool adds_rest) {
    struct expr_host *host = &viewing->debugger->host;
    struct expr_value size, array, elements[ELEMENTS_LISTED];
    int32_t count;
    TRY(call(viewing, viewing->object, ".size()", &size));
    add_row(viewing, "size()", NULL, size);
    TRY(copy_elements(viewing, first, ELEMENTS_LISTED, &array));
    TRY(ASK(host, array_length, array.object, &count));
    count = MIN_OF(count, ELEMENTS_LISTED);
    if (count)
        TRY(ASK(host, read_elements, array.object, EXPR_OBJECT, 0, count, elements));
    for (int32_t i = 0; i < count; i++)
        TRY(add_element(viewing, first + i, elements[i]));
    viewing->rows->total_elements = size.kind == 'I' ? (size_t)MAX_OF(size.integer, 0) : 0;
    size_t next = first + count, end = MIN_OF(viewing->rows->total_elements, (size_t)MOST_ELEMENTS);
    if (!adds_rest || next >= end)
        return NULL;
    TRY(copy_elements(viewing, next, end - next, &array));
    add_row(viewing, arena_printf(&host->arena, "[%zu..%zu]", next, end - 1), NULL, array);
    return NULL;
}

static struct error *add_rows(struct viewing *viewing, size_t first, bool is_asked) {
    struct expr_value text = {0};
    if (viewing->kind)
        return add_elements(viewing, first, !is_asked);
    if (viewing->has_text) {
        TRY(call(viewing, viewing->object, ".toString()", &text));
        add_row(viewing, "toString()", NULL, text);
    }
    return NULL;
}

/* Takes the error of a call that has timed out. */
static struct error *end_late_call(struct debugger *debugger, struct error *timeout) {
    if (!rescue_late_call(debugger)) {
        session_warn(debugger, "a call that was to show a value cannot be ended safely, so its thread stays in it",
                     error_new(timeout->kind, "%s", timeout->message));
        return timeout;
    }
    error_free(timeout);
    return error_new(ERROR_FAILED, "the call did not return within %.1f s, and has been ended",
                     debugger->options.call_timeout_ms / 1e3);
}

bool debugger_has_view(struct debugger *debugger, const struct debugger_variable *variable) {
    if (!variable->object || debugger->facts.is_read_only)
        return false;
    struct viewing viewing = {debugger, .object = variable->object};
    host_leave_frame(debugger);
    error_free(plan(&viewing, false)); /* What cannot be read has nothing to show. */
    return viewing.kind || viewing.has_text;
}

struct error *debugger_view(struct debugger *debugger, struct debugger_frame frame,
                            const struct debugger_variable *variable, size_t first, bool is_asked, struct arena *arena,
                            struct debugger_variables *variables) {
    *variables = (struct debugger_variables){0};
    if (is_asked)
        TRY(session_check_writable(debugger));
    if (!variable->object || (!is_asked && (debugger->facts.is_read_only || !frame.thread)))
        return NULL;
    session_enter(debugger);
    TRY(host_enter(debugger, frame, true, NULL));
    struct viewing viewing = {debugger, arena, variable->object, .rows = variables};
    TRY(plan(&viewing, is_asked));
    variables->items = arena_allocate(arena, viewing.kind ? MOST_ROWS : 1, sizeof *variables->items);
    debugger->checks_monitors = !is_asked;
    size_t late_before = debugger->late_calls.count;
    bool must_wait = !is_asked && late_before && (viewing.kind || viewing.has_text);
    struct error *error = must_wait ? error_new(ERROR_FAILED, "no call is made until the one that timed out has ended")
                                    : add_rows(&viewing, first, is_asked);
    debugger->checks_monitors = false;
    if (error && debugger->late_calls.count > late_before)
        error = end_late_call(debugger, error);
    if (error && is_asked)
        return error;
    if (error)
        add_row(&viewing, viewing.kind ? "(elements)" : "toString()", error, (struct expr_value){0});
    return print_variables(debugger, variables->items, variables->count, viewing.kind ? EXPR_IN_BRIEF : EXPR_IN_FULL,
                           arena);
}
