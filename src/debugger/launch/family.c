#include "debugger/launch/family.h"

#include "base/log.h"
#include "debugger/breakpoints.h"
#include "debugger/launch/keeper.h"
#include "debugger/launch/kill_pipe.h"
#include "debugger/launch/source_programs.h"
#include "debugger/session/session.h"

#include <fcntl.h>
#include <poll.h>
#include <stdio.h>
#include <sys/epoll.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/timerfd.h>
#include <unistd.h>

enum {
    TICK_NANOSECONDS = 50000000
};

struct member {
    struct debugger *debugger;
    pid_t pid;
    /* A daemon leaves the wrapper's process group and closes what it inherits, so a keeper holds its kill pipe. */
    pid_t keeper;
    int kill_pipe[2];
    bool has_started, is_direct;
};

struct family {
    struct private_socket place;
    int descriptor, wrapper_end, timer;
    VECTOR(struct member) members; /* The oldest first. The current session is among them until its JVM ends. */
    struct debugger *current;
    bool has_current_ended;
    bool has_planted, has_told_of_miss; /* See family_take_miss(). */
};

static bool watch(const struct family *family, int descriptor) {
    return !epoll_ctl(family->descriptor, EPOLL_CTL_ADD, descriptor, &(struct epoll_event){.events = EPOLLIN});
}

static struct error *start_keeper(struct member *member) {
    if (pipe2(member->kill_pipe, O_CLOEXEC))
        return error_from_errno("cannot tie the life of JVM %d to ours", member->pid);
    member->keeper = keeper_start(member->kill_pipe[0], NULL);
    pid_t owner = getpgid(member->pid) == member->pid ? -member->pid : member->pid;
    return member->keeper > 0 && kill_pipe_arm(member->kill_pipe[0], owner)
               ? NULL
               : error_from_errno("cannot tie the life of JVM %d to ours", member->pid);
}

static void end_keeper(const struct member *member, bool kills) {
    if (member->kill_pipe[0] < 0)
        return;
    if (!kills)
        fcntl(member->kill_pipe[0], F_SETFL, 0);
    close(member->kill_pipe[1]);
    close(member->kill_pipe[0]);
    keeper_await(member->keeper);
}

/* Or 0. */
static pid_t parent_of(pid_t pid) {
    char path[32];
    snprintf(path, sizeof path, "/proc/%d/status", pid);
    struct buffer status = {0};
    const char *line = buffer_add_file(&status, path) ? strstr(buffer_string(&status), "\nPPid:") : NULL;
    pid_t parent = line ? (pid_t)strtol(line + strlen("\nPPid:"), NULL, 10) : 0;
    buffer_free(&status);
    return parent;
}

static bool descends_from_member(const struct family *family, pid_t pid) {
    while ((pid = parent_of(pid))) {
        VECTOR_EACH (member, &family->members) {
            if (member->pid == pid)
                return true;
        }
    }
    return false;
}

static struct error *add_member(struct family *family, int socket) {
    struct ucred peer = {0};
    bool is_known = !getsockopt(socket, SOL_SOCKET, SO_PEERCRED, &peer, &(socklen_t){sizeof peer}) && peer.pid > 0;
    bool is_direct = !descends_from_member(family, peer.pid);
    VECTOR_PUSH(&family->members, (struct member){.pid = peer.pid, .is_direct = is_direct, .kill_pipe = {-1, -1}});
    LOG("JVM %d has called", peer.pid);
    return is_known ? start_keeper(VECTOR_LAST(&family->members))
                    : error_new(ERROR_UNSUPPORTED, "a JVM has called from outside our process namespace");
}

static bool has_breakpoint(const struct debugger *debugger, bool must_be_planted) {
    for (const struct breakpoint *each = debugger_breakpoint_after(debugger, 0); each;
         each = debugger_breakpoint_after(debugger, each->id)) {
        /* One with a problem has met its class, and has said what is amiss. */
        if (each->spec.kind != BREAKPOINT_EXCEPTION && each->is_enabled &&
            (!must_be_planted || each->is_resolved || each->problem))
            return true;
    }
    return false;
}

static void note_planted(struct family *family) {
    VECTOR_EACH (member, &family->members)
        family->has_planted = family->has_planted || (member->debugger && has_breakpoint(member->debugger, true));
}

bool family_take_miss(struct family *family) {
    bool is_miss = !family->has_planted && !family->has_told_of_miss && has_breakpoint(family->current, false);
    family->has_told_of_miss |= is_miss;
    return is_miss;
}

static void remove_member(struct family *family, size_t index) {
    struct member *member = &family->members.items[index];
    note_planted(family);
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
    family->timer = timerfd_create(CLOCK_MONOTONIC, TFD_CLOEXEC);
    /* The wrapper may have ended and been waited for already. */
    bool is_wrapper_gone = family->wrapper_end < 0 && kill(wrapper, 0);
    if (!watch(family, place.socket) || !watch(family, family->timer) ||
        !(is_wrapper_gone || watch(family, family->wrapper_end)))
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
    close(family->timer);
    free(family);
}

int family_descriptor(const struct family *family) {
    return family->descriptor;
}

pid_t family_direct_jvm(const struct family *family) {
    VECTOR_EACH (member, &family->members) {
        if (member->is_direct && !kill(member->pid, 0))
            return member->pid;
    }
    return 0;
}

void family_outlast_wrapper(struct family *family, bool ticks) {
    epoll_ctl(family->descriptor, EPOLL_CTL_DEL, family->wrapper_end, NULL);
    timerfd_settime(family->timer, 0, &(struct itimerspec){.it_value.tv_nsec = ticks ? TICK_NANOSECONDS : 0}, NULL);
}

bool family_terminate_strays(const struct family *family, pid_t group) {
    bool has_reached = false;
    VECTOR_EACH (member, &family->members)
        has_reached |= getpgid(member->pid) != group && !kill(member->pid, SIGTERM);
    return has_reached;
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
            source_program_prepare(member->debugger);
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
    note_planted(family);
    *current = family->current;
    return has_event;
}
