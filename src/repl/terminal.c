#include "repl/terminal.h"

#include "base/cstring.h"
#include "base/signals.h"
#include "base/text.h"
#include "repl/commands.h"

#include <errno.h>
#include <histedit.h>
#include <langinfo.h>
#include <locale.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>
#include <wchar.h>

enum {
    HISTORY_SIZE = 1000,
    MOST_CANDIDATES_SHOWN = 120,
    LIST_WIDTH = 80,
};

struct terminal {
    struct repl *repl;
    EditLine *editor;
    FILE *screen;
    History *history;
    char *history_path; /* Or NULL. */
    bool is_editing, is_erased, is_cancelled;
    mbstate_t decoding;
};

static struct terminal *terminal_of(EditLine *editor) {
    void *terminal = NULL;
    el_get(editor, EL_CLIENTDATA, &terminal);
    return terminal;
}

static char *prompt(EditLine *editor) {
    const struct repl *repl = terminal_of(editor)->repl;
    return repl->has_ended || debugger_is_stopped(repl->debugger) ? "(jloupe) " : "(running) ";
}

void terminal_make_room(struct terminal *terminal) {
    if (!terminal->is_editing || terminal->is_erased)
        return;
    const char *kind = getenv("TERM");
    /* After Ctrl-S a write would wait, and the JVM with it. */
    if (poll(&(struct pollfd){fileno(terminal->screen), POLLOUT, 0}, 1, 0) > 0)
        fputs(kind && !string_equals(kind, "dumb") ? "\r\033[K" : "\n", terminal->screen);
    fflush(terminal->screen);
    terminal->is_erased = true;
}

void terminal_end_line(struct terminal *terminal) {
    fputc('\n', terminal->screen);
    fflush(terminal->screen);
}

static void redraw(struct terminal *terminal) {
    if (signals_take_redraw()) {
        /* A shell that had the terminal meanwhile has changed its modes. */
        el_set(terminal->editor, EL_PREP_TERM, 0);
        el_set(terminal->editor, EL_PREP_TERM, 1);
        el_resize(terminal->editor);
        terminal_make_room(terminal);
    }
    if (!terminal->is_erased)
        return;
    if (terminal->repl->options->flush(terminal->repl->options->context) >= 0 && terminal->screen == stdout)
        return;
    terminal->is_erased = false;
    el_set(terminal->editor, EL_REFRESH);
}

static ssize_t read_byte(struct buffer *typed_ahead, char *byte) {
    if (!typed_ahead->length)
        return read(STDIN_FILENO, byte, 1);
    *byte = *typed_ahead->data;
    memmove(typed_ahead->data, typed_ahead->data + 1, --typed_ahead->length);
    return 1;
}

/* The editor waits here, so that the JVM's events are served while the user types. */
static int read_character(EditLine *editor, wchar_t *character) {
    struct terminal *terminal = terminal_of(editor);
    struct repl *repl = terminal->repl;
    for (;;) {
        repl_show_events(repl);
        if (repl->is_done)
            return 0;
        redraw(terminal);
        enum wake_up wake_up = repl->typed.length ? WOKEN_BY_INPUT : repl_poll(repl, STDIN_FILENO);
        terminal->is_cancelled = wake_up == WOKEN_BY_INTERRUPT;
        if (terminal->is_cancelled)
            return 0;
        char byte;
        if (wake_up != WOKEN_BY_INPUT)
            continue;
        ssize_t got = read_byte(&repl->typed, &byte);
        repl->is_done |= !got || (got < 0 && errno != EINTR && errno != EAGAIN);
        size_t used = got == 1 ? mbrtowc(character, &byte, 1, &terminal->decoding) : (size_t)-2;
        if (used <= 1)
            return 1;
        if (used == (size_t)-1)
            terminal->decoding = (mbstate_t){0};
    }
}

static void list_candidates(struct terminal *terminal, struct debugger_names names) {
    struct buffer text = {0};
    size_t line_start = 0;
    for (size_t i = 0; i < MIN_OF(names.count, MOST_CANDIDATES_SHOWN); i++) {
        bool is_full = !i || text.length - line_start + strlen(names.items[i]) + 2 > LIST_WIDTH;
        buffer_add_string(&text, is_full ? "\n" : "  ");
        line_start = is_full ? text.length : line_start;
        text_add_escaped(&text, names.items[i]);
    }
    if (names.count > MOST_CANDIDATES_SHOWN)
        buffer_printf(&text, "\n... and %zu more", names.count - MOST_CANDIDATES_SHOWN);
    fprintf(terminal->screen, "%s\n", buffer_string(&text));
    buffer_free(&text);
}

static unsigned char complete(EditLine *editor, UNUSED int key) {
    struct terminal *terminal = terminal_of(editor);
    const LineInfo *line = el_line(editor);
    struct arena *arena = &terminal->repl->arena;
    const char *typed = arena_copy_text(arena, line->buffer, line->cursor - line->buffer);
    size_t start = 0;
    struct debugger_names names = repl_complete(terminal->repl, typed, &start);
    if (!names.count)
        return CC_REFRESH_BEEP;
    const char *first = names.items[0];
    size_t have = strlen(typed) - start, common = strlen(first);
    for (size_t i = 1; i < names.count; i++) {
        while (common && (strncmp(first, names.items[i], common) != 0 || (first[common] & 0xc0) == 0x80))
            common--;
    }
    if (common <= have && names.count > 1) {
        list_candidates(terminal, names);
        return CC_REDISPLAY;
    }
    struct buffer rest = {0};
    text_add_escaped(&rest, arena_copy_text(arena, first + MIN_OF(have, common), common - MIN_OF(have, common)));
    if (names.count == 1 && !strchr(typed + strspn(typed, " "), ' '))
        buffer_add_char(&rest, ' ');
    el_insertstr(editor, buffer_string(&rest));
    buffer_free(&rest);
    return CC_REFRESH;
}

/* Makes the folders on the way. */
static char *find_history(void) {
    const char *state = getenv("XDG_STATE_HOME"), *home = getenv("HOME");
    struct buffer path = {0};
    if (state && *state)
        buffer_printf(&path, "%s/jloupe/history", state);
    else if (home && *home)
        buffer_printf(&path, "%s/.local/state/jloupe/history", home);
    else
        return NULL;
    char *text = buffer_take_string(&path);
    for (char *slash = text; (slash = strchr(slash + 1, '/')); *slash = '/') {
        *slash = '\0';
        mkdir(text, S_IRWXU);
    }
    return text;
}

static void set_up(struct terminal *terminal) {
    HistEvent ignored;
    history(terminal->history, &ignored, H_SETSIZE, HISTORY_SIZE);
    history(terminal->history, &ignored, H_SETUNIQUE, 1);
    if ((terminal->history_path = find_history()))
        history(terminal->history, &ignored, H_LOAD, terminal->history_path);
    EditLine *editor = terminal->editor;
    el_set(editor, EL_CLIENTDATA, terminal);
    el_set(editor, EL_EDITOR, "emacs");
    el_set(editor, EL_PROMPT, prompt);
    el_set(editor, EL_HIST, history, terminal->history);
    el_set(editor, EL_GETCFN, read_character);
    /* The narrow form of this call leaks its copies of the names. */
    el_wset(editor, EL_ADDFN, L"complete", L"Complete a word", complete);
    el_set(editor, EL_BIND, "^I", "complete", NULL);
    el_set(editor, EL_BIND, "^R", "em-inc-search-prev", NULL);
    el_set(editor, EL_BIND, "^W", "ed-delete-prev-word", NULL);
    el_set(editor, EL_BIND, "\\e[3~", "ed-delete-next-char", NULL);
    el_source(editor, NULL);
}

static void take_line(struct terminal *terminal) {
    struct repl *repl = terminal->repl;
    int length;
    terminal->is_editing = true;
    terminal->is_erased = terminal->is_cancelled = false;
    repl->options->flush(repl->options->context);
    /* The editor would show its prompt first, and what is typed at once would be echoed twice. */
    el_set(terminal->editor, EL_PREP_TERM, 1);
    const char *typed = el_gets(terminal->editor, &length);
    terminal->is_editing = false;
    if (!typed || terminal->is_cancelled || repl->is_done) {
        if (!terminal->is_erased)
            terminal_end_line(terminal);
        repl->is_done |= !terminal->is_cancelled;
        if (!repl->is_done && !repl->has_ended && !debugger_is_stopped(repl->debugger))
            repl_execute(repl, "suspend");
        return;
    }
    const char *line = arena_copy_text(&repl->arena, typed, strcspn(typed, "\n"));
    HistEvent ignored;
    if (line[strspn(line, " ")] && history(terminal->history, &ignored, H_ENTER, line) >= 0 && terminal->history_path)
        history(terminal->history, &ignored, H_SAVE, terminal->history_path);
    repl->input_line++;
    repl_execute(repl, line);
    signals_take();
    repl->is_done |= signals_want_end();
}

struct error *terminal_converse(struct repl *repl) {
    /* Commands are UTF-8, as Java's names and strings need. */
    if (!setlocale(LC_CTYPE, "") || !string_equals(nl_langinfo(CODESET), "UTF-8"))
        setlocale(LC_CTYPE, "C.UTF-8");
    struct terminal terminal = {.repl = repl, .screen = isatty(STDOUT_FILENO) ? stdout : stderr};
    terminal.editor = el_init("jloupe", stdin, terminal.screen, stderr);
    terminal.history = history_init();
    struct error *error = terminal.editor && terminal.history ? NULL : error_from_errno("cannot use the terminal");
    if (!error)
        set_up(&terminal);
    repl->terminal = &terminal;
    while (!error && !repl->is_done)
        take_line(&terminal);
    repl->terminal = NULL;
    if (terminal.editor)
        el_end(terminal.editor);
    if (terminal.history)
        history_end(terminal.history);
    free(terminal.history_path);
    return error;
}
