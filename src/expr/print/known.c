/* Classes of the JDK that print as one value, at any depth. */
#include "base/cstring.h"
#include "base/text.h"
#include "expr/collections/collections.h"
#include "expr/print/printer.h"

#include <inttypes.h>

/* The array of a String or a StringBuilder: chars in 8, and from 9 on bytes that hold Latin-1 or UTF-16. */
struct characters {
    uint64_t array;
    char kind;
    int width; /* Elements for each character. */
    int32_t capacity;
};

static struct error *find_characters(struct expr_host *host, uint64_t object, struct expr_class *class,
                                     struct characters *out) {
    bool has_coder;
    struct expr_value fields[2] = {0};
    TRY(class_has_fields(host, class, "coder", &has_coder));
    TRY(object_read(host, object, class, has_coder ? "value coder" : "value", fields));
    *out = (struct characters){fields[0].object, has_coder ? 'B' : 'C', fields[1].integer ? 2 : 1, 0};
    if (out->array)
        TRY(ASK(host, array_length, out->array, &out->capacity));
    out->capacity /= out->width;
    return NULL;
}

static struct error *print_string(struct printer *printer, const struct printed_object *object) {
    struct buffer text = {0};
    struct error *error =
        ASK(printer->host, read_string, object->handle, (size_t)printer->limits.characters + 2, &text);
    bool is_cut = !error && print_quoted(printer, buffer_string(&text), '"');
    buffer_free(&text);
    if (!is_cut)
        return error;
    struct characters characters;
    TRY(find_characters(printer->host, object->handle, object->class, &characters));
    print_length(printer, characters.capacity);
    return NULL;
}

static struct error *read_characters(struct expr_host *host, const struct characters *characters, int32_t count,
                                     struct buffer *out) {
    int width = characters->width;
    struct expr_value *elements = memory_allocate(count, width * sizeof *elements);
    struct error *error =
        count ? ASK(host, read_elements, characters->array, characters->kind, 0, count * width, elements) : NULL;
    for (const struct expr_value *next = elements; next < elements + count * width && !error; next += width) {
        uint8_t low = next[0].integer, high = width == 2 ? next[1].integer : 0;
        text_add_code_point(out, characters->kind == 'C' ? (uint16_t)next->integer : low | high << 8);
    }
    free(elements);
    return error;
}

static struct error *print_builder(struct printer *printer, const struct printed_object *object) {
    struct expr_value count;
    struct characters characters;
    TRY(object_read(printer->host, object->handle, object->class, "count", &count));
    TRY(find_characters(printer->host, object->handle, object->class, &characters));
    if (count.integer < 0 || count.integer > characters.capacity)
        return error_new(ERROR_FAILED, "its length is beyond its array: a thread was changing it");
    struct buffer text = {0};
    struct error *error = read_characters(printer->host, &characters,
                                          (int32_t)MIN_OF(count.integer, printer->limits.characters + 2LL), &text);
    if (!error) {
        print_type(printer, object->class->signature);
        buffer_add_char(&printer->text, ' ');
        if (print_quoted(printer, buffer_string(&text), '"'))
            print_length(printer, count.integer);
    }
    buffer_free(&text);
    return error;
}

static struct error *print_class(struct printer *printer, const struct printed_object *object) {
    struct expr_class *class = NULL;
    struct error *error = ASK(printer->host, mirrored_class, object->handle, &class);
    if (error && printer->host->may_defer)
        return error;
    error_free(error); /* Some hosts fail for a primitive type, which is looked for below. */
    if (!error && class) {
        text_add_escaped(&printer->text, class_name(printer->host, class));
        buffer_add_string(&printer->text, ".class");
        return NULL;
    }
    for (const char *kind = "IJZDFCBSV"; *kind; kind++) {
        const struct primitive_type *primitive = primitive_of_kind(*kind);
        const struct expr_member *field = NULL;
        struct expr_value type = object_value(0);
        TRY(ASK(printer->host, find_class, primitive->box, NULL, &class));
        if (class)
            TRY(class_find_first_field(printer->host, class, "TYPE", &field));
        if (field)
            TRY(ASK(printer->host, read_fields, 0, &field, 1, &type));
        if (objects_are_same(printer->host, type.object, object->handle)) {
            buffer_printf(&printer->text, "%s.class", primitive->name);
            return NULL;
        }
    }
    print_identity(printer, object);
    return NULL;
}

/* From here on, `fields` are those that the class's row names. */

static struct error *print_enum(struct printer *printer, const struct printed_object *object,
                                const struct expr_value *fields) {
    struct buffer name = {0};
    struct error *error = fields->object ? ASK(printer->host, read_string, fields->object, 1000, &name) : NULL;
    if (name.length && !error)
        text_add_escaped(&printer->text, buffer_string(&name));
    else
        print_identity(printer, object);
    buffer_free(&name);
    return error;
}

static struct error *print_holder(struct printer *printer, const struct printed_object *object,
                                  const struct expr_value *fields) {
    print_type(printer, object->class->signature);
    buffer_add_char(&printer->text, '[');
    print_value(printer, *fields, object->depth);
    buffer_add_char(&printer->text, ']');
    return NULL;
}

static struct error *print_atomic_boolean(struct printer *printer, const struct printed_object *object,
                                          const struct expr_value *fields) {
    struct expr_value value = integer_value('Z', fields->integer != 0);
    return print_holder(printer, object, &value);
}

static struct error *print_adder(struct printer *printer, const struct printed_object *object,
                                 const struct expr_value *fields) {
    struct expr_value sum = fields[0];
    TRY(add_counter_cells(printer->host, fields[1].object, &sum.integer));
    return print_holder(printer, object, &sum);
}

static struct error *print_optional(struct printer *printer, const struct printed_object *object,
                                    const struct expr_value *fields) {
    if (fields[1].kind ? fields[1].integer : !value_is_null(fields[0]))
        return print_holder(printer, object, fields);
    print_type(printer, object->class->signature);
    buffer_add_string(&printer->text, ".empty");
    return NULL;
}

static struct error *print_uuid(struct printer *printer, const struct printed_object *object UNUSED,
                                const struct expr_value *fields) {
    uint64_t high = fields[0].integer, low = fields[1].integer;
    buffer_printf(&printer->text, "%08" PRIx64 "-%04" PRIx64 "-%04" PRIx64 "-%04" PRIx64 "-%012" PRIx64, high >> 32,
                  high >> 16 & 0xffff, high & 0xffff, low >> 48, low & 0xffffffffffff);
    return NULL;
}

static struct error *print_thread(struct printer *printer, const struct printed_object *object,
                                  const struct expr_value *fields) {
    print_identity(printer, object);
    buffer_printf(&printer->text, " #%" PRId64 " ", fields[1].integer);
    print_value(printer, fields[0], 1);
    return print_added_fields(printer, object, "Ljava/");
}

static struct error *print_throwable(struct printer *printer, const struct printed_object *object,
                                     const struct expr_value *fields) {
    print_identity(printer, object);
    /* The JVM works out the message of its own NullPointerException when that is first asked for. */
    static const char NULL_POINTER[] = "Ljava/lang/NullPointerException;";
    struct expr_value message = fields[0];
    bool is_lazy = false;
    if (string_equals(object->class->signature, NULL_POINTER))
        TRY(class_has_fields(printer->host, object->class, "extendedMessage", &is_lazy));
    if (is_lazy && !message.object)
        TRY(object_read(printer->host, object->handle, object->class, "extendedMessage", &message));
    if (message.object) {
        buffer_add_string(&printer->text, ": ");
        print_value(printer, message, 0);
    }
    /* Some keep their cause or their file in fields of their own. */
    TRY(print_added_fields(printer, object, is_lazy ? NULL_POINTER : "Ljava/lang/Throwable;"));
    /* It is its own cause until it is given one. */
    if (fields[1].object && !objects_are_same(printer->host, fields[1].object, object->handle)) {
        buffer_add_string(&printer->text, ", caused by ");
        if (!printer_is_full(printer))
            print_value(printer, fields[1], object->depth);
        else
            buffer_add_string(&printer->text, "...");
    }
    return NULL;
}

static const struct known_class {
    const char *signature;
    struct error *(*print)(struct printer *printer, const struct printed_object *object);
    const char *fields;
    struct error *(*print_fields)(struct printer *printer, const struct printed_object *object,
                                  const struct expr_value *fields);
} known_classes[] = {
    {STRING_SIGNATURE, print_string, NULL, NULL},
    {CLASS_SIGNATURE, print_class, NULL, NULL},
    {"Ljava/lang/AbstractStringBuilder;", print_builder, NULL, NULL},
    {"Ljava/math/BigInteger;", print_big_integer, NULL, NULL},
    {"Ljava/math/BigDecimal;", print_big_decimal, NULL, NULL},
    {"Ljava/lang/Enum;", NULL, "name", print_enum},
    {"Ljava/lang/Thread;", NULL, "name tid", print_thread},
    {"Ljava/lang/Throwable;", NULL, "detailMessage cause", print_throwable},
    {"Ljava/io/File;", NULL, "path", print_holder},
    {"Ljava/util/UUID;", NULL, "mostSigBits leastSigBits", print_uuid},
    {"Ljava/util/Optional;", NULL, "value", print_optional},
    {"Ljava/util/OptionalInt;", NULL, "value isPresent", print_optional},
    {"Ljava/util/OptionalLong;", NULL, "value isPresent", print_optional},
    {"Ljava/util/OptionalDouble;", NULL, "value isPresent", print_optional},
    {"Ljava/util/concurrent/atomic/AtomicBoolean;", NULL, "value", print_atomic_boolean},
    {"Ljava/util/concurrent/atomic/AtomicInteger;", NULL, "value", print_holder},
    {"Ljava/util/concurrent/atomic/AtomicLong;", NULL, "value", print_holder},
    {"Ljava/util/concurrent/atomic/AtomicReference;", NULL, "value", print_holder},
    {"Ljava/util/concurrent/atomic/LongAdder;", NULL, "base cells", print_adder},
};

static const struct known_class *find_known(const struct expr_class *class) {
    if (!string_starts_with(class->signature, "Ljava/"))
        return NULL;
    for (size_t i = 0; i < COUNT_OF(known_classes); i++)
        if (string_equals(known_classes[i].signature, class->signature))
            return &known_classes[i];
    return NULL;
}

static struct error *print_by_own_text(struct printer *printer, const struct printed_object *object, bool *is_known) {
    struct buffer text = {0};
    struct error *error = add_time_text(printer->host, object->handle, object->class, &text);
    if (!error && !text.length)
        error = add_address_text(printer->host, object->handle, object->class, &text);
    *is_known = text.length;
    if (text.length && !error) {
        size_t kept = MIN_OF(text.length, (size_t)printer->limits.length);
        while (kept < text.length && (text.data[kept] & 0xc0) == 0x80)
            kept++;
        text_add_escaped(&printer->text, arena_copy_text(&printer->host->arena, text.data, kept));
        buffer_add_string(&printer->text, kept < text.length ? "..." : "");
    }
    buffer_free(&text);
    return error;
}

struct error *print_if_known(struct printer *printer, const struct printed_object *object, bool *is_known) {
    struct expr_value fields[MOST_NAMED_FIELDS] = {0};
    struct expr_class *holder = object->class;
    if (signature_unboxed(holder->signature)) {
        *is_known = true;
        TRY(object_read(printer->host, object->handle, holder, "value", fields));
        print_value(printer, *fields, 0);
        return NULL;
    }
    if (strstr(holder->signature, LAMBDA_CLASS_STEM)) {
        *is_known = true;
        buffer_add_string(&printer->text, "lambda");
        print_number_of(printer, object->handle);
        return NULL;
    }
    TRY(print_by_own_text(printer, object, is_known));
    if (*is_known)
        return NULL;
    const struct known_class *known = find_known(holder);
    for (int steps = 0; !known;) {
        TRY(class_step_up(printer->host, &holder, &steps));
        if (!holder)
            return NULL;
        known = find_known(holder);
    }
    *is_known = true;
    if (known->print)
        return known->print(printer, object);
    TRY(object_read(printer->host, object->handle, holder, known->fields, fields));
    return known->print_fields(printer, object, fields);
}
