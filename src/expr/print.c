#include "base/cstring.h"
#include "base/text.h"
#include "expr/collections.h"
#include "expr/printer.h"
#include "expr/value_text.h"

void print_failure(struct printer *printer, struct error *error) {
    if (!error)
        return;
    printer->has_failed = true;
    if (printer->host->may_defer) {
        buffer_add_string(&printer->text, "...");
    } else {
        buffer_add_char(&printer->text, '<');
        text_add_escaped(&printer->text, error->message);
        buffer_add_char(&printer->text, '>');
    }
    error_free(error);
}

void print_type(struct printer *printer, const char *signature) {
    struct buffer name = {0};
    expr_add_type_name(&name, signature, false);
    text_add_escaped(&printer->text, buffer_string(&name));
    buffer_free(&name);
}

static void print_number_of(struct printer *printer, uint64_t object) {
    if (printer->host->ops->add_identity)
        ASK(printer->host, add_identity, object, &printer->text);
}

void print_identity(struct printer *printer, const struct printed_object *object) {
    print_type(printer, object->class->signature);
    print_number_of(printer, object->handle);
}

bool print_quoted(struct printer *printer, const char *text, char quote) {
    const char *end = text + strlen(text);
    struct buffer kept = {0};
    for (int count = 0; text < end && (count < printer->limits.characters || quote == '\''); count++) {
        uint32_t code_point = text_next_code_point(&text, end);
        if (code_point == (uint32_t)quote || code_point == '\\')
            buffer_add_char(&kept, '\\');
        text_add_code_point(&kept, code_point);
        count += code_point > 0xffff;
    }
    buffer_add_char(&printer->text, quote);
    text_add_escaped(&printer->text, buffer_string(&kept));
    buffer_printf(&printer->text, "%c%s", quote, text < end ? "..." : "");
    buffer_free(&kept);
    return text < end;
}

void print_length(struct printer *printer, int64_t length) {
    buffer_printf(&printer->text, " (length %lld)", (long long)length);
}

/* The contents of one object, between its brackets. */
struct group {
    struct printer *printer;
    int depth;
    int64_t count;
};

static void group_open(struct group *group, char bracket, char mark) {
    buffer_printf(&group->printer->text, "%c%c", bracket, mark);
}

/* Returns false once the text is long enough. */
static bool group_next(struct group *group) {
    struct printer *printer = group->printer;
    if (printer_is_full(printer))
        return false;
    if (group->count++)
        buffer_add_char(&printer->text, MARK_NEXT);
    return true;
}

static void group_close(struct group *group, int64_t total, struct error *error, char bracket) {
    struct buffer *text = &group->printer->text;
    if (group->count && (error || group->count < total))
        buffer_add_char(text, MARK_NEXT);
    if (!error && group->count < total)
        buffer_add_string(text, "...");
    print_failure(group->printer, error);
    buffer_printf(text, "%c%c", MARK_CLOSE, bracket);
}

static struct error *print_array(struct printer *printer, const struct printed_object *array) {
    const char *signature = array->class->signature;
    size_t dimensions = strspn(signature, "[");
    int32_t length;
    TRY(ASK(printer->host, array_length, array->handle, &length));
    print_type(printer, signature + dimensions);
    buffer_printf(&printer->text, "[%d]", length);
    while (--dimensions)
        buffer_add_string(&printer->text, "[]");
    if (!array->depth && length) {
        print_number_of(printer, array->handle);
        return NULL;
    }
    int32_t count = MAX_OF(MIN_OF(length, printer->limits.elements), 0);
    struct expr_value *elements = memory_allocate(count, sizeof *elements);
    struct error *error =
        count ? ASK(printer->host, read_elements, array->handle, signature_kind(signature + 1), 0, count, elements)
              : NULL;
    struct group group = {.printer = printer};
    buffer_add_char(&printer->text, ' ');
    group_open(&group, '{', MARK_OPEN_LIST);
    for (int32_t i = 0; i < count && !error && group_next(&group); i++)
        print_value(printer, elements[i], array->depth - 1);
    group_close(&group, length, error, '}');
    free(elements);
    return NULL;
}

static bool print_entry(void *context, const struct entry *entry) {
    struct group *group = context;
    if (!group_next(group))
        return false;
    if (entry->key.kind != EXPR_VOID) {
        print_value(group->printer, entry->key, group->depth);
        buffer_add_char(&group->printer->text, '=');
    }
    print_value(group->printer, entry->value, group->depth);
    return true;
}

static void print_collection(struct printer *printer, const struct printed_object *object,
                             const struct collection *collection) {
    bool is_map = collection->role == ROLE_MAP, shows_contents = object->depth || !collection->size;
    if (shows_contents)
        print_type(printer, object->class->signature);
    else
        print_identity(printer, object);
    buffer_printf(&printer->text, " (size %lld)%s", (long long)collection->size, shows_contents ? " " : "");
    if (!shows_contents)
        return;
    struct group group = {.printer = printer, .depth = object->depth - 1};
    group_open(&group, is_map ? '{' : '[', is_map ? MARK_OPEN : MARK_OPEN_LIST);
    struct error *error = collection_walk(printer->host, collection, 0, printer->limits.elements, print_entry, &group);
    group_close(&group, collection->size, error, is_map ? '}' : ']');
}

static struct error *print_fields(struct printer *printer, const struct printed_object *object) {
    const struct expr_class *super = object->class->super;
    bool is_record = super && string_equals(super->signature, "Ljava/lang/Record;");
    member_vector fields = {0};
    struct error *error = object->depth ? class_list_instance_fields(printer->host, object->class, &fields) : NULL;
    if (is_record && object->depth)
        print_type(printer, object->class->signature);
    else
        print_identity(printer, object);
    if (!error && object->depth && (fields.count || is_record)) {
        size_t count = MIN_OF(fields.count, (size_t)MAX_OF(printer->limits.elements, 0));
        struct expr_value *values = memory_allocate(count, sizeof *values);
        struct error *unread =
            count ? ASK(printer->host, read_fields, object->handle, fields.items, count, values) : NULL;
        struct group group = {.printer = printer};
        buffer_add_string(&printer->text, is_record ? "" : " ");
        group_open(&group, is_record ? '[' : '{', MARK_OPEN);
        for (size_t i = 0; i < count && !unread && group_next(&group); i++) {
            text_add_escaped(&printer->text, fields.items[i]->name);
            buffer_add_char(&printer->text, '=');
            print_value(printer, values[i], object->depth - 1);
        }
        group_close(&group, (int64_t)fields.count, unread, is_record ? ']' : '}');
        free(values);
    }
    VECTOR_FREE(&fields);
    return error;
}

static struct error *print_contents(struct printer *printer, const struct printed_object *object) {
    if (class_is_array(object->class))
        return print_array(printer, object);
    bool is_known = false;
    TRY(print_if_known(printer, object, &is_known));
    if (is_known)
        return NULL;
    struct collection collection;
    TRY(collection_open(printer->host, object->handle, object->class, &collection));
    if (!collection.layout)
        return print_fields(printer, object);
    print_collection(printer, object, &collection);
    return NULL;
}

static struct error *print_object(struct printer *printer, uint64_t handle, int depth) {
    struct printed_object object = {.handle = handle, .depth = MAX_OF(depth, 0)};
    TRY(ASK(printer->host, class_of, handle, &object.class));
    bool is_again = printer->nesting == DEEPEST_PRINT;
    for (int i = 0; i < printer->nesting && !is_again; i++)
        is_again = objects_are_same(printer->host, printer->path[i], handle);
    if (is_again) {
        print_identity(printer, &object);
        return NULL;
    }
    size_t start = printer->text.length;
    printer->path[printer->nesting++] = handle;
    struct error *error = print_contents(printer, &object);
    printer->nesting--;
    if (error && printer->text.length == start)
        print_identity(printer, &object);
    if (error)
        buffer_add_char(&printer->text, ' ');
    return error;
}

static void print_object_or_failure(struct printer *printer, uint64_t handle, int depth) {
    size_t counted = printer->text.length - printer->provisional;
    struct error *error = print_object(printer, handle, depth);
    bool is_deferred = error && printer->host->may_defer;
    print_failure(printer, error);
    if (is_deferred)
        printer->provisional = printer->text.length - counted;
}

static void print_text(struct printer *printer, struct expr_value value) {
    struct buffer text = {0};
    utf16_list units = {0};
    add_plain_value(&text, value);
    if (print_quoted(printer, buffer_string(&text), value.kind == 'C' ? '\'' : '"')) {
        utf16_add_text(&units, text.data);
        print_length(printer, (int64_t)units.count);
    }
    VECTOR_FREE(&units);
    buffer_free(&text);
}

void print_value(struct printer *printer, struct expr_value value, int depth) {
    if (value.kind == EXPR_OBJECT && value.object)
        print_object_or_failure(printer, value.object, depth);
    else if (value.kind == EXPR_TEXT || value.kind == 'C')
        print_text(printer, value);
    else if (value.kind == EXPR_ABSENT)
        buffer_printf(&printer->text, "<%s>", value.text);
    else if (value.kind == EXPR_VOID)
        buffer_add_string(&printer->text, "void");
    else
        add_plain_value(&printer->text, value);
}

bool print_once(struct expr_host *host, struct expr_value value, struct expr_limits limits, struct buffer *out) {
    struct printer printer = {.host = host, .limits = limits};
    print_value(&printer, value, limits.depth);
    lay_out(buffer_string(&printer.text), limits.width, out);
    buffer_free(&printer.text);
    return !printer.has_failed;
}
