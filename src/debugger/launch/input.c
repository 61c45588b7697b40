#include "debugger/launch/input.h"

#include "base/log.h"
#include "base/memory.h"
#include "debugger/launch/keeper.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <stdlib.h>
#include <unistd.h>

enum {
    FLAGS = O_RDWR | O_NOCTTY | O_CLOEXEC | O_NONBLOCK,
    LAST_READ_MS = 200,
};

struct program_input {
    int keyboard; /* The master. */
    int unread;   /* The program's end, opened once more so that only our reads do not block. */
    pid_t keeper;
    char device[64];
};

struct error *program_input_open(int lifeline, struct program_input **opened) {
    struct program_input *input = *opened = memory_allocate(1, sizeof *input);
    *input = (struct program_input){.keyboard = posix_openpt(FLAGS), .unread = -1};
    if (input->keyboard < 0 || unlockpt(input->keyboard) ||
        ptsname_r(input->keyboard, input->device, sizeof input->device) ||
        (input->unread = open(input->device, FLAGS)) < 0)
        return error_new(ERROR_FAILED, "cannot make a terminal for the program: %s; give --input /dev/null",
                         strerror(errno));
    /* Otherwise bash makes it a script's controlling terminal, whose closing would end a detached JVM by SIGHUP. */
    if ((input->keeper = keeper_start(lifeline, input->device)) < 0)
        LOG("%s has no keeper: %s", input->device, strerror(errno));
    return NULL;
}

static bool has_unread(const struct program_input *input) {
    struct pollfd wait = {input->unread, POLLIN, 0};
    return poll(&wait, 1, 0) > 0 && wait.revents == POLLIN;
}

void program_input_close(struct program_input *input, bool runs_on) {
    if (!input)
        return;
    keeper_await(input->keeper);
    /* A read that is under way when we close fails with EIO, so it gets the end first. */
    if (runs_on)
        program_input_give_end(input);
    for (int left = LAST_READ_MS; runs_on && left && has_unread(input); left--)
        usleep(1000);
    if (input->unread >= 0)
        close(input->unread);
    if (input->keyboard >= 0)
        close(input->keyboard);
    free(input);
}

const char *program_input_device(const struct program_input *input) {
    return input->device;
}

tcflag_t program_input_modes(const struct program_input *input) {
    struct termios modes;
    return tcgetattr(input->unread, &modes) ? ECHO | ICANON : modes.c_lflag & (ECHO | ICANON);
}

void program_input_give_end(struct program_input *input) {
    struct termios modes;
    if (!tcgetattr(input->unread, &modes) && modes.c_lflag & ICANON && write(input->keyboard, &modes.c_cc[VEOF], 1) < 0)
        LOG("the end of the input is not passed on: %s", strerror(errno));
}

void program_input_give(struct program_input *input, struct buffer *typed) {
    ssize_t given = typed->length ? write(input->keyboard, typed->data, typed->length) : 0;
    if (given <= 0)
        return;
    /* A line that is left open could be neither read nor taken back. */
    if ((size_t)given == typed->length && typed->data[given - 1] != '\n')
        program_input_give_end(input);
    memmove(typed->data, typed->data + given, typed->length -= given);
    tcflush(input->keyboard, TCIFLUSH); /* The user's own terminal has echoed it. */
}

void program_input_take_back(struct program_input *input, struct buffer *typed) {
    struct buffer all = {0};
    char line[PIPE_BUF];
    for (ssize_t got; has_unread(input) && (got = read(input->unread, line, sizeof line)) >= 0;)
        buffer_append(&all, line, got);
    buffer_append(&all, typed->data, typed->length);
    buffer_free(typed);
    *typed = all;
}
