/* Waiting for the JVM, and showing what it reports. */
#include "base/clock.h"
#include "base/signals.h"
#include "debugger/launch/input.h"
#include "repl/terminal.h"

#include <limits.h>
#include <poll.h>
#include <unistd.h>

enum {
    EXIT_WAIT_MS = 10000,
    /* What a pipe holds, and so all that the program can have written before it stopped. */
    PIPE_BYTES = 64 << 10,
    EVENTS_PER_TURN = 1000,
    INPUT_CHECK_MS = 20,
};

/* Shows whole lines, and with `is_last` the rest too. */
static void show_lines(struct repl *repl, struct buffer *text, bool is_on_stderr, bool is_last) {
    struct buffer line = {0};
    size_t shown = 0;
    for (size_t i = 0; i < text->length; i++) {
        if (text->data[i])
            buffer_add_char(&line, text->data[i]);
        else
            buffer_add_string(&line, "\xc0\x80");
        if (text->data[i] == '\n' || (i + 1 == text->length && (is_last || line.length >= PIPE_BYTES))) {
            repl_show(repl, (struct result){RESULT_OUTPUT, .text = buffer_string(&line), .is_on_stderr = is_on_stderr});
            line.length = 0;
            shown = i + 1;
        }
    }
    if (shown)
        memmove(text->data, text->data + shown, text->length -= shown);
    buffer_free(&line);
}

static void show_output(struct repl *repl, bool is_last) {
    struct launched *jvm = repl->options->jvm;
    for (int stream = 0; jvm && stream < 2; stream++) {
        struct buffer *text = &repl->unfinished[stream], *early = stream ? &jvm->early_errors : &jvm->early_output;
        int *pipe = stream ? &jvm->errors : &jvm->output;
        buffer_append(text, early->data, early->length);
        early->length = 0;
        if (*pipe >= 0) {
            ssize_t got = read(*pipe, buffer_extend(text, PIPE_BYTES), PIPE_BYTES);
            text->length -= PIPE_BYTES - MAX_OF(got, 0);
            if (!got) {
                close(*pipe);
                *pipe = -1;
            }
        }
        show_lines(repl, text, stream, is_last);
    }
}

static void show_stop(struct repl *repl, const struct debugger_event *event) {
    show_output(repl, true);
    struct debugger_thread thread = {.id = event->thread, .name = "", .state = "ended"};
    /* The stop must be shown, and its thread then counts as ended. */
    error_free(debugger_describe_thread(repl->debugger, event->thread, &repl->arena, &thread));
    const struct debugger_place *place = &event->place;
    bool is_nearby = event->reason == DEBUGGER_AFTER_STEP && event->thread == repl->last_stop_thread &&
                     place->method_name == repl->last_stop.method_name;
    repl->frame = (struct debugger_frame){event->thread, 0};
    repl->last_stop = *place;
    repl->last_stop_thread = event->thread;
    repl->listed = NULL;
    repl_show(repl, (struct result){RESULT_STOP, .event = event, .thread = &thread, .place = place,
                                    .source_line = repl_source_line(repl, place), .is_nearby = is_nearby});
    repl_show_displays(repl);
}

/* The JVM may have output left to write before it can end. */
static bool has_exited(struct repl *repl) {
    double deadline = clock_seconds() + EXIT_WAIT_MS / 1e3;
    while (repl->options->jvm && !launched_wait(repl->options->jvm, 10) && clock_seconds() < deadline)
        show_output(repl, false);
    show_output(repl, true);
    return repl->options->jvm && repl->options->jvm->has_ended;
}

static void show_end(struct repl *repl, const struct debugger_event *event) {
    struct result end = {RESULT_END, .text = event->text, .exit_status = -1, .is_failure = event->is_link_lost};
    if (has_exited(repl) && !repl->options->jvm->is_outlived) {
        const struct launched *jvm = repl->options->jvm;
        end.exit_status = jvm->status;
        end.is_failure = jvm->signal;
        end.text = jvm->signal ? arena_printf(&repl->arena, "the JVM was killed by signal %d (%s)", jvm->signal,
                                              strsignal(jvm->signal))
                               : arena_printf(&repl->arena, "the program has exited with status %d", jvm->status);
    }
    repl_show(repl, end);
    repl->has_ended = true;
    bool has_something_to_keep = repl->options->relaunch && debugger_breakpoint_after(repl->debugger, 0);
    repl->is_done |= end.is_failure || (repl->terminal && !has_something_to_keep);
    if (repl->terminal && !repl->is_done)
        repl_say(repl, "`restart` runs it again with the same breakpoints.");
    if (end.is_failure)
        repl->loss = error_new(ERROR_FAILED, "%s", end.text);
}

void repl_take_debugger(struct repl *repl) {
    repl->debugger = repl->options->debugger;
    repl->frame = (struct debugger_frame){0};
    repl->last_stop = (struct debugger_place){0};
    repl->last_stop_thread = 0;
    repl->has_guessed_sources = false;
}

static bool next_event(struct repl *repl, struct arena *arena, struct debugger_event *event) {
    bool has_event =
        !repl->has_ended && launched_next_event(repl->options->jvm, &repl->options->debugger, arena, event);
    if (repl->debugger != repl->options->debugger)
        repl_take_debugger(repl);
    return has_event;
}

bool repl_show_events(struct repl *repl) {
    struct arena arena = {0};
    struct debugger_event event;
    bool is_final = false;
    size_t count = 0;
    for (; count < EVENTS_PER_TURN && next_event(repl, &arena, &event); count++) {
        const struct breakpoint *breakpoint = debugger_breakpoint(repl->debugger, event.breakpoint);
        if (event.kind == DEBUGGER_STOPPED)
            show_stop(repl, &event);
        else if (event.kind == DEBUGGER_ENDED)
            show_end(repl, &event);
        else if (event.kind == DEBUGGER_LOGGED)
            repl_show(repl, (struct result){event.warning ? RESULT_MESSAGE : RESULT_LOG, .event = &event,
                                            .text = event.text});
        else if (breakpoint)
            repl_show(repl, (struct result){RESULT_BREAKPOINT, .breakpoint = breakpoint});
        is_final |= event.kind == DEBUGGER_STOPPED || event.kind == DEBUGGER_ENDED;
    }
    repl->has_more_events = count == EVENTS_PER_TURN;
    arena_free(&arena);
    return is_final;
}

static enum wake_up wait_once(struct repl *repl, int input, int timeout_ms) {
    int blocked = repl->options->flush(repl->options->context);
    /* What the program itself writes is never dropped, so it waits in its pipe. */
    const struct launched *jvm = blocked < 0 ? repl->options->jvm : NULL;
    struct pollfd waits[] = {
        {repl->options->interrupt, POLLIN, 0},
        {input, POLLIN, 0},
        {jvm ? jvm->output : -1, POLLIN, 0},
        {jvm ? jvm->errors : -1, POLLIN, 0},
        {repl->has_ended ? -1 : launched_descriptor(repl->options->jvm, repl->debugger), POLLIN, 0},
        {blocked, POLLOUT, 0},
    };
    poll(waits, COUNT_OF(waits), repl->has_more_events ? 0 : timeout_ms);
    if (waits[2].revents || waits[3].revents)
        show_output(repl, false);
    repl->is_done |= signals_want_end();
    return signals_take() ? WOKEN_BY_INTERRUPT : waits[1].revents ? WOKEN_BY_INPUT : WOKEN_OTHERWISE;
}

enum wake_up repl_poll(struct repl *repl, int input) {
    return wait_once(repl, input, -1);
}

/* Sets those of ECHO and ICANON, and gives the ones that were set. */
static tcflag_t set_terminal_modes(tcflag_t wanted) {
    struct termios modes;
    if (tcgetattr(STDIN_FILENO, &modes))
        return wanted;
    tcflag_t before = modes.c_lflag & (ECHO | ICANON);
    modes.c_lflag ^= before ^ wanted;
    if (before != wanted)
        tcsetattr(STDIN_FILENO, TCSANOW, &modes);
    return before;
}

/* Nothing tells us when the program changes its terminal's modes, so this does not wait long. */
static enum wake_up wait_and_pass_input(struct repl *repl, struct program_input *input) {
    set_terminal_modes(program_input_modes(input));
    program_input_give(input, &repl->typed);
    enum wake_up cause =
        wait_once(repl, repl->typed.length || !isatty(STDIN_FILENO) ? -1 : STDIN_FILENO, INPUT_CHECK_MS);
    if (cause != WOKEN_BY_INPUT)
        return cause;
    ssize_t got = read(STDIN_FILENO, buffer_extend(&repl->typed, PIPE_BUF), PIPE_BUF);
    repl->typed.length -= PIPE_BUF - MAX_OF(got, 0);
    if (!got)
        program_input_give_end(input);
    return cause;
}

static struct error *await_stop(struct repl *repl, struct program_input *input) {
    while (!repl_show_events(repl) && !repl->has_ended) {
        if ((input ? wait_and_pass_input(repl, input) : repl_poll(repl, -1)) != WOKEN_BY_INTERRUPT)
            continue;
        repl->is_done |= !repl->terminal;
        if (repl->is_done)
            return error_new(ERROR_FAILED, "interrupted");
        terminal_end_line(repl->terminal);
        TRY(debugger_pause(repl->debugger));
    }
    return NULL;
}

/* While the program runs, it gets all that is typed. What it has not read by the stop is taken for commands. */
struct error *repl_wait_for_stop(struct repl *repl) {
    struct program_input *input = repl->options->jvm ? repl->options->jvm->input : NULL;
    if (!input)
        return await_stop(repl, NULL);
    tcflag_t our_modes = set_terminal_modes(program_input_modes(input));
    struct error *error = await_stop(repl, input);
    program_input_take_back(input, &repl->typed);
    set_terminal_modes(our_modes);
    return error;
}
