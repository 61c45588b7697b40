#include "debugger/launch/launch.h"

#include "base/budget/oom.h"
#include "base/clock.h"
#include "base/cstring.h"
#include "base/log.h"
#include "base/vector.h"
#include "debugger/launch/command.h"
#include "debugger/launch/family.h"
#include "debugger/launch/input.h"
#include "debugger/launch/kill_pipe.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    CHECK_INTERVAL_MS = 20,
    BACKGROUND_START_SECONDS = 5,
    QUOTED_OUTPUT_LIMIT = 2000,
};

static void close_if_open(int descriptor) {
    if (descriptor >= 0)
        close(descriptor);
}

static bool pipe_from_child(posix_spawn_file_actions_t *actions, int stream, int *ours, int *theirs) {
    int ends[2];
    if (pipe2(ends, O_CLOEXEC))
        return false;
    fcntl(*ours = ends[0], F_SETFL, O_NONBLOCK);
    posix_spawn_file_actions_adddup2(actions, *theirs = ends[1], stream);
    return true;
}

static struct error *spawn(struct launched *jvm, const struct launch_options *options,
                           const struct launch_command *command) {
    if (pipe2(jvm->kill_pipe, O_CLOEXEC))
        return error_from_errno("cannot tie the JVM's life to ours");
    if (options->shares_terminal)
        TRY(program_input_open(jvm->kill_pipe[0], &jvm->input));
    /* Otherwise an inherited SIG_IGN would lose us the exit status. */
    signal(SIGCHLD, SIG_DFL);
    sigset_t none, all;
    sigemptyset(&none);
    sigfillset(&all);
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigmask(&attributes, &none);
    posix_spawnattr_setsigdefault(&attributes, &all);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSID | POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF);
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    if (options->folder)
        posix_spawn_file_actions_addchdir_np(&actions, options->folder);
    if (jvm->input)
        posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, program_input_device(jvm->input), O_RDWR | O_NOCTTY,
                                         0);
    else if (!options->inherits_input)
        posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);

    int output = -1, errors = -1;
    bool has_pipes = !options->pipes_output || (pipe_from_child(&actions, STDOUT_FILENO, &jvm->output, &output) &&
                                                pipe_from_child(&actions, STDERR_FILENO, &jvm->errors, &errors));
    int failure = errno;
    if (has_pipes) {
        for (int stream = 0; stream <= STDERR_FILENO && options->terminal; stream++)
            posix_spawn_file_actions_addopen(&actions, stream, options->terminal, O_RDWR | O_NOCTTY, 0);
        /* Onto itself, which clears close-on-exec. */
        posix_spawn_file_actions_adddup2(&actions, jvm->kill_pipe[0], jvm->kill_pipe[0]);
        bool had_volunteered = oom_withdraw();
        failure = posix_spawnp(&jvm->pid, command->arguments.items[0], &actions, &attributes,
                               (char *const *)command->arguments.items, (char *const *)command->environment.items);
        if (had_volunteered)
            oom_volunteer();
    }
    close_if_open(output);
    close_if_open(errors);
    posix_spawn_file_actions_destroy(&actions);
    posix_spawnattr_destroy(&attributes);
    /* Its arguments may hold secrets. */
    LOG("launching %s as process %d: %s", command->arguments.items[0], jvm->pid, strerror(failure));
    if (failure) {
        jvm->has_ended = true;
        return error_new(failure == ENOENT ? ERROR_NOT_FOUND : ERROR_FAILED, "cannot run %s: %s%s",
                         command->arguments.items[0], strerror(failure),
                         failure == ENOENT ? "; put its folder on the PATH, or give the whole path" : "");
    }
    return kill_pipe_arm(jvm->kill_pipe[0], -jvm->pid) ? NULL : error_from_errno("cannot tie the JVM's life to ours");
}

/* A JVM that fills its pipe before it connects would wait for us as we wait for it. */
static void drain(int pipe, struct buffer *kept) {
    char bytes[16384];
    for (ssize_t got; pipe >= 0 && (got = read(pipe, bytes, sizeof bytes)) > 0;)
        buffer_append(kept, bytes, got);
}

static struct error *explain_early_end(struct launched *jvm, bool is_wrapper) {
    struct buffer *said = &jvm->early_output;
    buffer_append(said, jvm->early_errors.data, jvm->early_errors.length);
    while (said->length && said->data[said->length - 1] == '\n')
        said->length--;
    const char *last_output = buffer_string(said) + said->length - MIN_OF(said->length, QUOTED_OUTPUT_LIMIT);
    if (!is_wrapper)
        return error_new(ERROR_FAILED, "the JVM ended with status %d before it could be debugged%s%s", jvm->status,
                         *last_output ? ": " : "; check its command line", last_output);
    return error_new(ERROR_FAILED,
                     "the command ended with status %d before any JVM of its own could be debugged; %s%s%s",
                     jvm->status,
                     jvm->status ? "check that it runs java, keeps JAVA_TOOL_OPTIONS and adds no debugging agent."
                                 : "check that it runs java and keeps JAVA_TOOL_OPTIONS. " LAUNCH_DAEMON_ADVICE,
                     *last_output ? " It wrote: " : "", last_output);
}

bool launched_may_still_call(const struct launched *jvm) {
    return !jvm->signal && clock_seconds() < jvm->end_time + BACKGROUND_START_SECONDS && !kill(-jvm->pid, 0);
}

static struct error *await_call(struct launched *jvm, const struct private_socket *place, bool is_wrapper,
                                int interrupt, int *connected) {
    for (;;) {
        struct pollfd waits[] = {{place->socket, POLLIN, 0}, {interrupt, POLLIN, 0}};
        poll(waits, COUNT_OF(waits), CHECK_INTERVAL_MS);
        bool has_ended = launched_wait(jvm, 0);
        drain(jvm->output, &jvm->early_output);
        drain(jvm->errors, &jvm->early_errors);
        if (has_ended && !(is_wrapper && (waits[0].revents || launched_may_still_call(jvm))))
            return explain_early_end(jvm, is_wrapper);
        if (waits[1].revents)
            return error_new(ERROR_FAILED, "interrupted while the JVM was starting");
        if (waits[0].revents)
            break;
    }
    return private_socket_accept(place, connected);
}

struct error *launch_jvm(const struct launch_options *options, int interrupt, struct launched **jvm, int *connected) {
    struct stat status;
    if (options->folder && (stat(options->folder, &status) || !S_ISDIR(status.st_mode)))
        return error_new(ERROR_NOT_FOUND, "cannot run the JVM in %s, as there is no such folder", options->folder);
    struct launched *started = memory_allocate(1, sizeof *started);
    *started = (struct launched){.output = -1, .errors = -1, .kill_pipe = {-1, -1}};
    struct private_socket place = {.socket = -1};
    struct launch_command command = {0};
    struct error *error = private_socket_open(&place);
    if (!error)
        error = launch_command_build(&command, options, place.address);
    if (!error)
        error = spawn(started, options, &command);
    if (!error)
        error = await_call(started, &place, command.is_wrapper, interrupt, connected);
    if (error || !command.is_wrapper)
        private_socket_close(&place);
    else if ((error = family_open(started->pid, place, *connected, &started->family)))
        close(*connected);
    launch_command_free(&command);
    if (error)
        launched_free(started);
    else
        *jvm = started;
    return error;
}

static void disarm_kill_pipe(struct launched *jvm) {
    if (jvm->kill_pipe[0] >= 0)
        fcntl(jvm->kill_pipe[0], F_SETFL, 0);
    close_if_open(jvm->kill_pipe[0]);
    close_if_open(jvm->kill_pipe[1]);
    jvm->kill_pipe[0] = jvm->kill_pipe[1] = -1;
}

struct error *launched_terminate(const struct launched *jvm) {
    bool has_reached = jvm->family && family_terminate_strays(jvm->family, jvm->pid);
    has_reached |= !kill(jvm->family ? -jvm->pid : jvm->pid, SIGTERM);
    return has_reached ? NULL : error_from_errno("cannot signal the JVM");
}

void launched_release(struct launched *jvm) {
    disarm_kill_pipe(jvm);
    family_close(jvm->family, false);
    jvm->family = NULL;
}

bool launched_wait(struct launched *jvm, int timeout_ms) {
    for (double deadline = clock_seconds() + timeout_ms / 1e3; !jvm->has_ended; usleep(1000)) {
        int status;
        if (waitpid(jvm->pid, &status, WNOHANG) == jvm->pid) {
            jvm->has_ended = true;
            jvm->end_time = clock_seconds();
            jvm->signal = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
            jvm->status = jvm->signal ? 128 + jvm->signal : WEXITSTATUS(status);
            LOG("process %d has ended with status %d", jvm->pid, jvm->status);
            /* What a program that ends by itself leaves running is its own affair. */
            if (!jvm->signal)
                disarm_kill_pipe(jvm);
        }
        if (jvm->has_ended || clock_seconds() >= deadline)
            break;
    }
    return jvm->has_ended;
}

void launched_free(struct launched *jvm) {
    if (!jvm)
        return;
    bool is_ours = jvm->pid > 0 && !jvm->has_ended && jvm->kill_pipe[1] >= 0;
    if (is_ours && !kill(-jvm->pid, SIGKILL))
        while (waitpid(jvm->pid, NULL, 0) < 0 && errno == EINTR)
            continue;
    close_if_open(jvm->kill_pipe[1]);
    close_if_open(jvm->kill_pipe[0]);
    family_close(jvm->family, true);
    program_input_close(jvm->input, jvm->pid > 0 && !jvm->has_ended && !is_ours);
    close_if_open(jvm->output);
    close_if_open(jvm->errors);
    buffer_free(&jvm->early_output);
    buffer_free(&jvm->early_errors);
    free(jvm);
}
