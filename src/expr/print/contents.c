/* What is inside arrays, collections and other objects. */
#include "base/cstring.h"
#include "base/text.h"
#include "expr/collections/collections.h"
#include "expr/print/printer.h"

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
    printer->has_elements[printer->nesting] = true;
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
    const char *name = collection_name_in_source(object->class);
    if (name)
        buffer_add_string(&printer->text, name);
    else
        print_type(printer, object->class->signature);
    if (!shows_contents)
        print_number_of(printer, object->handle);
    buffer_printf(&printer->text, " (size %lld%s)%s", (long long)collection->size,
                  collection->may_have_more ? " or more" : "", shows_contents ? " " : "");
    if (!shows_contents)
        return;
    struct group group = {.printer = printer, .depth = object->depth - 1};
    printer->has_elements[printer->nesting] = true;
    group_open(&group, is_map ? '{' : '[', is_map ? MARK_OPEN : MARK_OPEN_LIST);
    struct error *error = collection_walk(printer->host, collection, 0, printer->limits.elements, print_entry, &group);
    group_close(&group, collection->size + collection->may_have_more, error, is_map ? '}' : ']');
}

static void print_field_list(struct printer *printer, const struct printed_object *object,
                             const struct expr_member **fields, size_t total, const char *brackets) {
    size_t count = MIN_OF(total, (size_t)MAX_OF(printer->limits.elements, 0));
    struct expr_value *values = memory_allocate(count, sizeof *values);
    struct error *error = count ? ASK(printer->host, read_fields, object->handle, fields, count, values) : NULL;
    struct group group = {.printer = printer};
    group_open(&group, brackets[0], MARK_OPEN);
    for (size_t i = 0; i < count && !error && group_next(&group); i++) {
        text_add_escaped(&printer->text, fields[i]->name);
        buffer_add_char(&printer->text, '=');
        print_value(printer, values[i], object->depth - 1);
    }
    group_close(&group, (int64_t)total, error, brackets[1]);
    free(values);
}

static struct error *print_fields(struct printer *printer, const struct printed_object *object, const char *hidden,
                                  bool is_record) {
    if (!object->depth || (hidden && string_starts_with(object->class->signature, hidden)))
        return NULL;
    member_vector fields = {0};
    struct error *error = class_list_instance_fields(printer->host, object->class, &fields);
    size_t first = 0, kept = 0;
    /* Each object of Groovy's leads to the tables of its runtime, which would drown its own fields. */
    VECTOR_EACH (field, &fields) {
        if (!string_equals((*field)->signature, "Lgroovy/lang/MetaClass;") &&
            !string_equals((*field)->holder->signature, "Lgroovy/lang/Closure;"))
            fields.items[kept++] = *field;
    }
    fields.count = kept;
    while (hidden && first < fields.count && string_starts_with(fields.items[first]->holder->signature, hidden))
        first++;
    if (!error && (first < fields.count || is_record)) {
        buffer_add_string(&printer->text, is_record ? "" : " ");
        print_field_list(printer, object, first ? fields.items + first : fields.items, fields.count - first,
                         is_record ? "[]" : "{}");
    }
    VECTOR_FREE(&fields);
    return error;
}

struct error *print_added_fields(struct printer *printer, const struct printed_object *object, const char *base) {
    return print_fields(printer, object, base, false);
}

static struct error *print_plain_object(struct printer *printer, const struct printed_object *object) {
    const struct expr_class *super = object->class->super;
    bool is_record = super && string_equals(super->signature, "Ljava/lang/Record;");
    /* A list of records would else be a list of numbers. */
    struct printed_object shown = *object;
    shown.depth += !shown.depth && is_record && printer->has_elements[printer->nesting - 1];
    if (is_record && shown.depth)
        print_type(printer, object->class->signature);
    else
        print_identity(printer, object);
    return print_fields(printer, &shown, NULL, is_record);
}

struct error *print_contents(struct printer *printer, const struct printed_object *object) {
    if (class_is_array(object->class))
        return print_array(printer, object);
    bool is_known = false;
    TRY(print_if_known(printer, object, &is_known));
    if (is_known)
        return NULL;
    struct collection collection;
    TRY(collection_open(printer->host, object->handle, object->class, &collection));
    if (!collection.layout)
        return print_plain_object(printer, object);
    print_collection(printer, object, &collection);
    return print_added_fields(printer, object, collection.library->prefix);
}

bool expr_is_understood(struct expr_host *host, uint64_t object) {
    struct printer printer = {.host = host, .limits = EXPR_IN_BRIEF};
    struct printed_object printed = {.handle = object};
    struct collection collection = {0};
    struct error *error = ASK(host, class_of, object, &printed.class);
    bool is_known = !error && class_is_array(printed.class);
    if (!error && !is_known)
        error = print_if_known(&printer, &printed, &is_known);
    if (!error && !is_known)
        error = collection_open(host, object, printed.class, &collection);
    error_free(error); /* Printing it tells the same. */
    buffer_free(&printer.text);
    /* A long List cannot be paged by its fields, but can by its methods. */
    return is_known || (collection.layout && !(collection.is_of_scala && collection.may_have_more));
}
