#include "base/text.h"
#include "expr/print/printer.h"
#include "expr/types/value_text.h"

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

void print_number_of(struct printer *printer, uint64_t object) {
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
    printer->has_elements[printer->nesting] = false;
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
