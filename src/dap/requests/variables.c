/* The variables request. */
#include "base/cstring.h"
#include "base/intern.h"
#include "dap/session.h"

#include <inttypes.h>

enum {
    /* For a client that does not page, more elements than this are split into ranges, and those again. */
    RANGE_SIZE = 100,
    LARGEST_PAGE = 10000,
};

static void put_reference(struct dap_session *session, json_object *parent, struct handle value) {
    const struct debugger_variable *variable = value.value;
    bool is_plain = string_starts_with(variable->type, "java.") || string_ends_with(variable->type, "[]");
    bool opens = variable->has_children || (!is_plain && debugger_has_view(session->debugger, variable));
    dap_put_integer(parent, "variablesReference", opens ? references_add_handle(&session->references, value) : 0);
    if (value.element_count)
        dap_put_integer(parent, "indexedVariables", (int64_t)value.element_count);
    /* Without this, VS Code asks only for the elements. */
    if (value.element_count && !value.is_range && value.value->added_fields)
        dap_put_integer(parent, "namedVariables", (int64_t)value.value->added_fields);
}

void dap_put_value(struct dap_session *session, json_object *parent, const char *key, struct handle value) {
    value.kind = HANDLE_VALUE;
    value.element_count = value.value->element_count;
    value.change_count = debugger_change_count(session->debugger);
    dap_put_text(parent, key, value.value->text);
    dap_put_text(parent, "type", value.value->type);
    put_reference(session, parent, value);
}

static void put_ranges(struct dap_call *call, json_object *list, const struct handle *parent, size_t first,
                       size_t count) {
    size_t size = RANGE_SIZE;
    while (count > size * RANGE_SIZE)
        size *= RANGE_SIZE;
    for (size_t start = first; start < first + count; start += size) {
        struct handle range = {.kind = HANDLE_VALUE,
                               .frame = parent->frame,
                               .value = parent->value,
                               .expression = parent->expression,
                               .change_count = parent->change_count,
                               .is_range = true,
                               .first_element = start,
                               .element_count = MIN_OF(size, first + count - start)};
        json_object *entry = dap_put_object(list, NULL);
        dap_put_text(entry, "name", arena_printf(&call->arena, "[%zu..%zu]", start, start + range.element_count - 1));
        dap_put_text(entry, "value", "");
        put_reference(call->session, entry, range);
    }
}

static bool has_same_name_as_other(const struct debugger_variable *field, struct debugger_variables members) {
    for (const struct debugger_variable *other = members.items; other < members.items + members.count; other++)
        if (other != field && other->field && string_equals(strrchr(other->field, '.'), strrchr(field->field, '.')))
            return true;
    return false;
}

static const char *expression_of(struct arena *arena, const struct handle *parent,
                                 const struct debugger_variable *member, struct debugger_variables members) {
    if (parent->kind != HANDLE_VALUE)
        return parent->kind == HANDLE_STATICS ? member->field : member->name;
    if (!parent->expression)
        return NULL;
    /* Java picks among fields of one name by the declared type. */
    if (member->field && member->field_object == parent->value->object && has_same_name_as_other(member, members)) {
        const char *dot = strrchr(member->field, '.');
        return arena_printf(arena, "((%.*s) %s)%s", (int)(dot - member->field), member->field, parent->expression, dot);
    }
    return member->accessor ? arena_printf(arena, "%s%s", parent->expression, member->accessor) : NULL;
}

/* The protocol knows a member by its name, which two keys that print alike would share. */
static void put_members(struct dap_call *call, json_object *list, struct handle *parent, size_t first,
                        struct debugger_variables members) {
    struct arena *arena = &call->session->references.stop_arena;
    struct interner names = {0};
    for (size_t i = 0; i < members.count; i++) {
        struct debugger_variable *member = &members.items[i];
        struct interned *name = intern(&names, &call->arena, member->name, strlen(member->name));
        struct handle value = {.frame = parent->frame, .value = member};
        VECTOR_PUSH(&parent->members, (struct listed_member){member, member->name, first + i, members.total_elements,
                                                             debugger_change_count(call->session->debugger)});
        if (name->value)
            member->name = arena_printf(arena, "%s (at %zu)", member->name, parent->first_element + first + i);
        else
            value.expression = expression_of(arena, parent, member, members);
        name->value = member;
        json_object *entry = dap_put_object(list, NULL);
        dap_put_text(entry, "name", member->name);
        dap_put_text(entry, "evaluateName", value.expression);
        dap_put_value(call->session, entry, "value", value);
    }
    interner_free(&names);
    if (members.remark) {
        json_object *entry = dap_put_object(list, NULL);
        dap_put_text(entry, "name", "(note)");
        dap_put_text(entry, "value", members.remark);
        dap_put_integer(entry, "variablesReference", 0);
        dap_put_text(dap_put_object(entry, "presentationHint"), "kind", "virtual");
    }
}

struct error *dap_read_object(struct dap_session *session, uint64_t object, struct arena *arena,
                              struct debugger_variable *variable) {
    return debugger_evaluate(session->debugger, (struct debugger_frame){0}, arena_printf(arena, "@%" PRIu64, object),
                             DEBUGGER_READ_ONLY, arena, variable, NULL);
}

static struct error *fetch(struct dap_session *session, const struct handle *parent, size_t first, size_t count,
                           struct debugger_variables *members) {
    struct arena *arena = &session->references.stop_arena;
    if (parent->kind == HANDLE_VALUE)
        return debugger_children(session->debugger, parent->value, parent->first_element + first, count, arena,
                                 members);
    *members = parent->list;
    if (parent->kind != HANDLE_LIST)
        TRY((parent->kind == HANDLE_LOCALS ? debugger_locals : debugger_statics)(session->debugger, parent->frame,
                                                                                 arena, members));
    first = MIN_OF(first, members->count);
    members->items += first;
    members->count = MIN_OF(count, members->count - first);
    return NULL;
}

/* A call may have changed a collection's size. Over a slow link, it may have been listed before that was known. */
static struct error *count_elements(struct dap_session *session, struct handle *parent, size_t *count) {
    unsigned change_count = debugger_change_count(session->debugger);
    *count = 0;
    if (parent->kind != HANDLE_VALUE || !parent->value->object)
        return NULL;
    if (!parent->value->element_count || parent->change_count != change_count) {
        struct debugger_variable *again = ARENA_NEW(&session->references.stop_arena, struct debugger_variable);
        TRY(dap_read_object(session, parent->value->object, &session->references.stop_arena, again));
        parent->value = again;
        parent->change_count = change_count;
    }
    *count = parent->value->element_count - MIN_OF(parent->first_element, parent->value->element_count);
    if (parent->is_range)
        *count = MIN_OF(*count, parent->element_count);
    return NULL;
}

struct error *dap_refresh_member(struct dap_session *session, struct handle *parent, const struct listed_member *listed,
                                 const struct debugger_variable **member) {
    *member = listed->variable;
    if (!listed->is_element || listed->change_count == debugger_change_count(session->debugger))
        return NULL;
    size_t count;
    struct debugger_variables now = {0};
    TRY(count_elements(session, parent, &count));
    if (listed->position < count)
        TRY(fetch(session, parent, listed->position, 1, &now));
    if (!now.count || !string_equals(now.items->name, listed->label))
        return error_new(ERROR_FAILED, "the collection has changed since `%s` was listed; expand it again",
                         listed->label);
    *member = now.items;
    return NULL;
}

/* A program's own collection has fields besides its elements. Those that it inherits from the JDK's are left out. */
static struct error *put_added_fields(struct dap_call *call, json_object *list, struct handle *parent) {
    const struct debugger_variable *value = parent->value;
    if (!parent->element_count || parent->is_range || string_starts_with(value->type, "java.") ||
        string_ends_with(value->type, "[]"))
        return NULL;
    struct debugger_variables fields;
    TRY(debugger_fields(call->session->debugger, value, &call->session->references.stop_arena, &fields));
    size_t kept = 0;
    for (size_t i = 0; i < fields.count; i++)
        if (fields.items[i].field && !string_starts_with(fields.items[i].field, "java."))
            fields.items[kept++] = fields.items[i];
    fields.count = kept;
    put_members(call, list, parent, 0, fields);
    return NULL;
}

/* What the object's own methods tell comes before its fields. */
static struct error *put_view(struct dap_call *call, json_object *list, struct handle *parent) {
    struct dap_session *session = call->session;
    struct debugger_variables rows;
    if (parent->kind != HANDLE_VALUE || parent->element_count || parent->is_of_hover)
        return NULL;
    TRY(debugger_view(session->debugger, parent->frame, parent->value, 0, false, &session->references.stop_arena,
                      &rows));
    program_output_flush(session->program_output);
    rows.total_elements = 0;
    /* The first row is the size or the text, so the positions of the elements count from the second. */
    put_members(call, list, parent, 0, (struct debugger_variables){.items = rows.items, .count = rows.count > 0});
    if (rows.count > 1)
        put_members(call, list, parent, 0,
                    (struct debugger_variables){.items = rows.items + 1, .count = rows.count - 1});
    return NULL;
}

struct error *dap_variables(struct dap_call *call) {
    struct dap_session *session = call->session;
    int number = dap_integer(call, call->arguments, dap_required(call, call->arguments, "variablesReference"), 0);
    const char *filter = dap_text(call, call->arguments, "filter");
    size_t start = dap_integer(call, call->arguments, "start", 0);
    size_t page_size = dap_integer(call, call->arguments, "count", 0);
    TRY(dap_check(call));
    struct handle *parent;
    TRY(references_find_container(&session->references, number, &parent));
    json_object *list = dap_put_array(call->body, "variables");
    if (!filter ? !start : string_equals(filter, "named")) {
        TRY(put_view(call, list, parent));
        TRY(put_added_fields(call, list, parent));
    }
    /* This goes by what the client was told of the parent. */
    if (filter && string_equals(filter, parent->element_count ? "named" : "indexed"))
        return NULL;

    size_t elements;
    TRY(count_elements(session, parent, &elements));
    size_t count = page_size ? page_size : INT32_MAX;
    if (elements || parent->element_count)
        count = MIN_OF(count, elements - MIN_OF(start, elements));
    if (elements && count > (page_size ? LARGEST_PAGE : RANGE_SIZE)) {
        put_ranges(call, list, parent, parent->first_element + start, count);
    } else if (count) {
        struct debugger_variables members;
        TRY(fetch(session, parent, start, count, &members));
        put_members(call, list, parent, start, members);
    }
    return NULL;
}
