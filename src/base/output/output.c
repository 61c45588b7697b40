#include "base/output/output.h"

#include "base/budget/paced_write.h"
#include "base/cstring.h"
#include "base/text.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum {
    PIECE_BYTES = 256 * 1024
};

void output_open(struct output *output) {
    const char *terminal = getenv("TERM"), *no_color = getenv("NO_COLOR");
    *output = (struct output){.has_color = isatty(STDOUT_FILENO) && !(no_color && *no_color) && terminal &&
                                           !string_equals(terminal, "dumb")};
}

void output_flush(struct output *output) {
    if (!output->failure && !paced_write_output(STDOUT_FILENO, output->text.data, output->text.length))
        output->failure = errno;
    output->text.length = 0;
}

void output_flush_if_full(struct output *output) {
    if (output->text.length >= PIECE_BYTES && !output->is_kept)
        output_flush(output);
}

void output_style(struct output *output, enum style style) {
    static const char *const codes[] = {
        [STYLE_PLAIN] = "\033[0m", [STYLE_HEADING] = "\033[1m", [STYLE_ALARM] = "\033[1;31m"};
    if (output->has_color)
        buffer_add_string(&output->text, codes[style]);
}

void output_size(struct output *output, uint64_t bytes) {
    text_add_size(&output->text, bytes);
}

void report_line(const char *label, const char *text) {
    struct buffer line = {0};
    text_add_escaped(&line, text);
    fprintf(stderr, "jloupe: %s%s\n", label, buffer_string(&line));
    buffer_free(&line);
}
