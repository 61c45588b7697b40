#include "repl/script.h"

#include "base/cstring.h"
#include "base/signals.h"

#include <errno.h>
#include <poll.h>
#include <unistd.h>

enum {
    READ_SIZE = 4096,
    LONGEST_LINE = 1 << 20,
};

static const char BYTE_ORDER_MARK[] = "\xef\xbb\xbf";

struct script {
    struct buffer text;
    bool is_at_end;
    bool is_after_return; /* So that CR LF ends one line. */
};

static struct error *read_more(struct repl *repl, struct script *script) {
    /* Events are looked at only when the script has to be waited for, so that one in a file always runs alike. */
    while (poll(&(struct pollfd){STDIN_FILENO, POLLIN, 0}, 1, 0) <= 0) {
        repl_show_events(repl);
        if (repl->is_done)
            return NULL;
        if (repl_poll(repl, STDIN_FILENO) == WOKEN_BY_INTERRUPT)
            return error_new(ERROR_FAILED, "interrupted");
    }
    ssize_t got = read(STDIN_FILENO, buffer_extend(&script->text, READ_SIZE), READ_SIZE);
    script->text.length -= READ_SIZE - MAX_OF(got, 0);
    script->is_at_end = !got;
    return got < 0 && errno != EINTR && errno != EAGAIN ? error_from_errno("cannot read the script") : NULL;
}

/* Runs the first line if it is whole, and reads more otherwise. */
static struct error *advance(struct repl *repl, struct script *script) {
    struct buffer *text = &script->text;
    char *line = buffer_string(text);
    size_t length = strcspn(line, "\r\n");
    if (length < text->length && !line[length])
        return error_new(ERROR_FAILED, "line %zu of the script has a NUL byte; save it as UTF-8", repl->input_line + 1);
    if (length > LONGEST_LINE)
        return error_new(ERROR_FAILED, "line %zu of the script is over 1 MiB long", repl->input_line + 1);
    if (length == text->length && !script->is_at_end)
        return read_more(repl, script);
    bool is_second_half = script->is_after_return && *line == '\n';
    script->is_after_return = line[length] == '\r';
    line[length] = '\0';
    if (!is_second_half) {
        repl->input_line++;
        repl_execute(repl, line + (string_starts_with(line, BYTE_ORDER_MARK) ? strlen(BYTE_ORDER_MARK) : 0));
    }
    size_t used = MIN_OF(length + 1, text->length);
    memmove(line, line + used, text->length -= used);
    return signals_take() ? error_new(ERROR_FAILED, "interrupted") : NULL;
}

struct error *script_run(struct repl *repl) {
    struct script script = {0};
    struct error *error = NULL;
    while (!error && !repl->is_done && (script.text.length || !script.is_at_end))
        error = advance(repl, &script);
    buffer_free(&script.text);
    return error;
}
