#include "debugger/launch/family.h"

#include "base/log.h"
#include "debugger/breakpoints.h"
#include "debugger/launch/kill_pipe.h"
#include "debugger/session/session.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <spawn.h>
#include <sys/epoll.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

struct member {
    struct debugger *debugger;
    pid_t pid;
    /* A daemon leaves the wrapper's process group and closes what it inherits, so a keeper holds its kill pipe. */
    pid_t keeper;
    int kill_pipe[2];
    bool has_started;
};

struct family {
    struct private_socket place;
    int descriptor, wrapper_end;
    VECTOR(struct member) members; /* The oldest first. The current session is among them until its JVM ends. */
    struct debugger *current;
    bool has_current_ended;
};

static bool watch(const struct family *family, int descriptor) {
    return !epoll_ctl(family->descriptor, EPOLL_CTL_ADD, descriptor, &(struct epoll_event){.events = EPOLLIN});
}

static struct error *start_keeper(struct member *member) {
    if (pipe2(member->kill_pipe, O_CLOEXEC))
        return error_from_errno("cannot tie the life of JVM %d to ours", member->pid);
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSID);
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, member->kill_pipe[0], STDIN_FILENO);
    errno = posix_spawn(&member->keeper, "/bin/cat", &actions, &attributes, (char *[]){"cat", NULL}, (char *[]){NULL});
    bool is_armed =
        !errno && kill_pipe_arm(member->kill_pipe[0], getpgid(member->pid) == member->pid ? -member->pid : member->pid);
    struct error *error = is_armed ? NULL : error_from_errno("cannot tie the life of JVM %d to ours", member->pid);
    posix_spawn_file_actions_destroy(&actions);
    posix_spawnattr_destroy(&attributes);
    return error;
}

static void end_keeper(const struct member *member, bool kills) {
    if (member->kill_pipe[0] < 0)
        return;
    if (!kills)
        fcntl(member->kill_pipe[0], F_SETFL, 0);
    close(member->kill_pipe[1]);
    close(member->kill_pipe[0]);
    while (member->keeper > 0 && waitpid(member->keeper, NULL, 0) < 0 && errno == EINTR)
        continue;
}

static struct error *add_member(struct family *family, int socket) {
    struct ucred peer = {0};
    bool is_known = !getsockopt(socket, SOL_SOCKET, SO_PEERCRED, &peer, &(socklen_t){sizeof peer}) && peer.pid > 0;
    VECTOR_PUSH(&family->members, (struct member){.pid = peer.pid, .kill_pipe = {-1, -1}});
    LOG("JVM %d has called", peer.pid);
    return is_known ? start_keeper(VECTOR_LAST(&family->members))
                    : error_new(ERROR_UNSUPPORTED, "a JVM has called from outside our process namespace");
}

static void remove_member(struct family *family, size_t index) {
    struct member *member = &family->members.items[index];
    end_keeper(member, false);
    if (member->debugger)
        epoll_ctl(family->descriptor, EPOLL_CTL_DEL, debugger_descriptor(member->debugger), NULL);
    if (member->debugger != family->current)
        debugger_free(member->debugger);
    memmove(member, member + 1, (--family->members.count - index) * sizeof *member);
}

struct error *family_open(pid_t wrapper, struct private_socket place, int first, struct family **opened) {
    struct family *family = *opened = memory_allocate(1, sizeof *family);
    family->place = place;
    family->descriptor = epoll_create1(EPOLL_CLOEXEC);
    family->wrapper_end = (int)syscall(SYS_pidfd_open, wrapper, 0);
    if (!watch(family, place.socket) || !watch(family, family->wrapper_end))
        return error_from_errno("cannot watch for further JVMs");
    return add_member(family, first);
}

void family_close(struct family *family, bool kills) {
    if (!family)
        return;
    private_socket_close(&family->place);
    VECTOR_EACH (member, &family->members) {
        end_keeper(member, kills);
        if (member->debugger != family->current)
            debugger_free(member->debugger);
    }
    VECTOR_FREE(&family->members);
    close(family->descriptor);
    close(family->wrapper_end);
    free(family);
}

int family_descriptor(const struct family *family) {
    return family->descriptor;
}

pid_t family_pid(const struct family *family, size_t index) {
    return index < family->members.count ? family->members.items[index].pid : 0;
}

static struct error *admit(struct family *family) {
    int socket;
    TRY(private_socket_accept(&family->place, &socket));
    struct error *error = add_member(family, socket);
    struct member *member = VECTOR_LAST(&family->members);
    if (error)
        close(socket);
    else
        error = debugger_open(socket, family->current->options, &member->debugger);
    if (!error && !watch(family, debugger_descriptor(member->debugger)))
        error = error_from_errno("cannot watch the connection");
    if (error)
        remove_member(family, family->members.count - 1);
    return error;
}

/* One that has ended stays current until there is another, as it has the breakpoints. */
static void make_current(struct family *family, struct debugger *debugger) {
    if (family->has_current_ended)
        debugger_free(family->current);
    family->has_current_ended = false;
    family->current = debugger;
}

/* Gives only what the user is to see. */
static bool take_from_other(struct family *family, size_t index, struct arena *arena, struct debugger_event *event) {
    struct member *member = &family->members.items[index];
    while (debugger_next_event(member->debugger, arena, event)) {
        if (event->kind == DEBUGGER_ENDED) {
            remove_member(family, index);
            return false;
        }
        if (event->kind == DEBUGGER_BREAKPOINT_CHANGED)
            continue;
        if (event->kind == DEBUGGER_STOPPED && !member->has_started) {
            member->has_started = true;
            debugger_carry_over(member->debugger, family->current);
            error_free(debugger_resume(member->debugger)); /* A link that is lost has an event of its own. */
            const char *text = arena_printf(arena, "Following the new JVM %d too.", member->pid);
            *event = (struct debugger_event){DEBUGGER_LOGGED, .text = text, .warning = text};
        }
        if (member->has_started)
            make_current(family, member->debugger);
        return true;
    }
    return false;
}

static bool take_from_current(struct family *family, struct arena *arena, struct debugger_event *event) {
    if (family->has_current_ended || !debugger_next_event(family->current, arena, event))
        return false;
    if (event->kind != DEBUGGER_ENDED)
        return true;
    family->has_current_ended = true;
    for (size_t i = family->members.count; i--;) {
        if (family->members.items[i].debugger == family->current)
            remove_member(family, i);
    }
    return false;
}

static bool take_event(struct family *family, struct arena *arena, struct debugger_event *event) {
    if (take_from_current(family, arena, event))
        return true;
    VECTOR_EACH (member, &family->members) {
        if (member->has_started && member->debugger != family->current)
            debugger_carry_over(member->debugger, family->current);
    }
    /* There is one stop at a time, so the other JVMs wait with whatever they have to report. */
    if (!family->has_current_ended && debugger_is_stopped(family->current))
        return false;
    struct error *error = poll(&(struct pollfd){family->place.socket, POLLIN, 0}, 1, 0) > 0 ? admit(family) : NULL;
    if (error) {
        const char *text = arena_printf(arena, "Warning: a new JVM is not debugged: %s", error->message);
        *event = (struct debugger_event){DEBUGGER_LOGGED, .text = text, .warning = text};
        error_free(error);
        return true;
    }
    for (size_t i = family->members.count; i--;) {
        if (family->members.items[i].debugger != family->current && take_from_other(family, i, arena, event))
            return true;
    }
    for (size_t i = family->members.count; i-- && family->has_current_ended;) {
        if (family->members.items[i].has_started)
            make_current(family, family->members.items[i].debugger);
    }
    return false;
}

bool family_next_event(struct family *family, struct debugger **current, struct arena *arena,
                       struct debugger_event *event) {
    if (!family->current) {
        family->current = family->members.items[0].debugger = *current;
        family->members.items[0].has_started = true;
        if (!watch(family, debugger_descriptor(*current)))
            session_warn(*current, "stops may come late", error_from_errno("cannot watch the connection"));
    }
    bool has_event = take_event(family, arena, event);
    *current = family->current;
    return has_event;
}
