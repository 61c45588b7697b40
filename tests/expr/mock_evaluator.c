/*
 * Evaluates each line in the mock, and answers as Subject.show() does. A line "#SIGNATURE NAME VALUE" declares a local,
 * and a bare "#" forgets them all.
 */
#include "expr/types/conversions.h"
#include "expr/types/value_text.h"
#include "mock/mock.h"

#include <stdio.h>

static struct error *show(struct mock *mock, const char *source, struct buffer *text) {
    struct expr_value value;
    TRY(expr_run(&mock->host, source, &value, NULL));
    TRY(value_unbox(&mock->host, value, &value));
    TRY(expr_add_string(&mock->host, value, text));
    utf16_list units = {0};
    utf16_add_text(&units, buffer_string(text));
    printf("%s:", kind_is_primitive(value.kind) ? primitive_of_kind(value.kind)->name
                  : value_is_null(value)        ? "null"
                                                : "String");
    VECTOR_EACH (unit, &units)
        printf(*unit >= ' ' && *unit < 127 && !strchr("\"\\<", *unit) ? "%c" : "<%x>", *unit);
    puts("");
    VECTOR_FREE(&units);
    return NULL;
}

static void declare(struct mock *mock, char *rest) {
    const char *signature = strsep(&rest, " "), *name = strsep(&rest, " ");
    if (name && rest)
        mock_declare(mock, signature, name, rest);
    else
        mock->host.frame.local_count = 0;
}

int main(void) {
    struct mock mock;
    mock_open(&mock);
    char *line = NULL;
    for (size_t room = 0; getline(&line, &room, stdin) > 0;) {
        if (*line == '#') {
            declare(&mock, line + 1);
            continue;
        }
        struct buffer text = {0};
        struct error *error = show(&mock, line, &text);
        if (error)
            printf("error:%s\n", error->message);
        error_free(error);
        buffer_free(&text);
    }
    free(line);
    mock_close(&mock);
    return 0;
}
