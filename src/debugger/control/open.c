/* The beginning and the end of a session. */
#include "base/clock.h"
#include "base/log.h"
#include "debugger/breakpoints/list.h"
#include "debugger/control/events.h"
#include "debugger/host/reading.h"
#include "debugger/host/variables.h"
#include "debugger/link/replies.h"
#include "debugger/program/class_path.h"
#include "debugger/program/class_search.h"
#include "debugger/redefinition/detection.h"
#include "debugger/session/ask.h"
#include "debugger/session/session.h"
#include "jdwp/extension.h"

#include <sys/epoll.h>
#include <sys/timerfd.h>
#include <unistd.h>

enum {
    ID_KINDS = 5,
    FIRST_WITH_VIRTUAL_THREADS = 19,
    DEFAULT_CALL_TIMEOUT_MS = 5000,
};

static const double START_WAIT_SECONDS = 0.5;

static struct error *open_descriptor(struct debugger *debugger) {
    debugger->descriptor = epoll_create1(EPOLL_CLOEXEC);
    debugger->timer = timerfd_create(CLOCK_MONOTONIC, TFD_CLOEXEC);
    struct epoll_event readable = {.events = EPOLLIN};
    if (epoll_ctl(debugger->descriptor, EPOLL_CTL_ADD, debugger->wire.socket, &readable) != 0 ||
        epoll_ctl(debugger->descriptor, EPOLL_CTL_ADD, debugger->timer, &readable) != 0)
        return error_from_errno("cannot watch the connection");
    return NULL;
}

static struct error *read_version(struct debugger *debugger) {
    struct cache *cache = &debugger->lasting;
    struct reply *sizes = SEND(debugger, cache, JDWP_VM_ID_SIZES), *version = SEND(debugger, cache, JDWP_VM_VERSION);
    struct jdwp_reader in;
    TRY(await(debugger, sizes, &in));
    for (int i = 0; i < ID_KINDS; i++) {
        if (jdwp_read_int(&in) != JDWP_ID_SIZE)
            return error_new(ERROR_UNSUPPORTED, "this JVM's ids are not of 8 bytes; jloupe needs a 64-bit HotSpot");
    }
    TRY(await(debugger, version, &in));
    /* Other servers are not troubled with our command set. */
    debugger->facts.has_our_agent = strstr(read_text(&in, &cache->arena), "jloupe");
    debugger->release = jdwp_read_int(&in);
    debugger->has_virtual_threads = debugger->release >= FIRST_WITH_VIRTUAL_THREADS;
    jdwp_read_int(&in);
    debugger->facts.jvm_version = read_text(&in, &cache->arena);
    debugger->facts.jvm_name = read_text(&in, &cache->arena);
    return check_read(&in);
}

static struct error *begin_session(struct debugger *debugger) {
    TRY(open_descriptor(debugger));
    TRY(debugger_set_skipped(debugger, "default"));
    TRY(read_version(debugger));
    double start = clock_seconds();
    struct reply *ours =
        debugger->facts.has_our_agent ? SEND(debugger, &debugger->state, JDWP_JLOUPE_VERSION_OF_PROTOCOL) : NULL;
    struct reply *launcher = ask_classes(debugger, "Lsun/launcher/LauncherHelper;");
    ask_classes(debugger, "Ljava/lang/String;");
    ask_classes(debugger, "Ljava/lang/Thread;");
    ask_classes(debugger, "Ljava/lang/Class;");
    struct jdwp_reader in;
    if (ours && await_if_any(debugger, ours, &in) && jdwp_read_int(&in) == JDWP_JLOUPE_PROTOCOL)
        debugger->features = jdwp_read_int(&in);
    debugger->facts.is_read_only = debugger->features & JDWP_FEATURE_READ_ONLY;
    TRY(await(debugger, launcher, &in));
    debugger->round_trip_seconds = clock_seconds() - start;
    LOG("connected to %s %s, under %s agent with features %#x; a round trip takes %.1f ms", debugger->facts.jvm_name,
        debugger->facts.jvm_version, debugger->facts.has_our_agent ? "jloupe's" : "another", debugger->features,
        debugger->round_trip_seconds * 1e3);
    bool has_launched = jdwp_read_int(&in) > 0;
    TRY(class_named(debugger, "Ljava/lang/String;", NULL, &debugger->string_class));
    session_warn(debugger, "other agents' retransformations will not be noticed",
                 redefinition_detection_begin(debugger));
    /* The JDK's agent may answer before it says that the JVM is waiting at its start. */
    while (!has_launched && !debugger->facts.has_our_agent && !debugger->wire.first_incoming &&
           !debugger->wire.failure && clock_seconds() - start < START_WAIT_SECONDS)
        wire_poll(&debugger->wire, 50);
    return debugger->facts.is_read_only ? debugger_pause(debugger) : NULL;
}

struct error *debugger_open(int socket, struct debugger_options options, struct debugger **opened) {
    struct debugger *debugger = memory_allocate(1, sizeof *debugger);
    wire_open(&debugger->wire, socket, options.interrupt);
    debugger->options = options;
    if (!options.call_timeout_ms)
        debugger->options.call_timeout_ms = DEFAULT_CALL_TIMEOUT_MS;
    debugger->host.ops = &host_reading;
    debugger->take_incoming = events_take_incoming;
    struct error *error = begin_session(debugger);
    if (error)
        debugger_free(debugger);
    *opened = error ? NULL : debugger;
    return error;
}

void debugger_free(struct debugger *debugger) {
    if (!debugger)
        return;
    points_free(debugger);
    variables_free(debugger);
    redefinition_detection_free(debugger);
    class_path_free(debugger->class_path);
    VECTOR_EACH (composite, &debugger->undecided)
        arena_free(&composite->arena);
    VECTOR_EACH (failed, &debugger->failed_conditions)
        free(failed->reason);
    for (size_t i = debugger->events_taken; i < debugger->events.count; i++) {
        free((char *)debugger->events.items[i].text);
        free((char *)debugger->events.items[i].warning);
    }
    session_drop_state(debugger);
    cache_free(debugger, &debugger->lasting);
    cache_free(debugger, &debugger->calls);
    if (!debugger->facts.has_our_agent)
        wire_take_leave(&debugger->wire);
    wire_close(&debugger->wire);
    close(debugger->descriptor);
    close(debugger->timer);
    buffer_free(&debugger->question);
    buffer_free(&debugger->working_set);
    map_free(&debugger->classes);
    map_free(&debugger->hinting_classes);
    map_free(&debugger->hinting_domains);
    map_free(&debugger->long_strings);
    VECTOR_FREE(&debugger->undecided);
    VECTOR_FREE(&debugger->failed_conditions);
    VECTOR_FREE(&debugger->events);
    VECTOR_FREE(&debugger->step.goals);
    VECTOR_FREE(&debugger->step.returns);
    VECTOR_EACH (stop, &debugger->waiting_stops)
        free((char *)stop->warning);
    VECTOR_FREE(&debugger->waiting_stops);
    VECTOR_FREE(&debugger->kept_threads);
    VECTOR_FREE(&debugger->late_calls);
    VECTOR_FREE(&debugger->held_threads);
    VECTOR_FREE(&debugger->returning_threads);
    VECTOR_FREE(&debugger->recent_threads);
    VECTOR_FREE(&debugger->listed_threads);
    VECTOR_FREE(&debugger->named_threads);
    free(debugger->prepared_counts);
    free(debugger->skipped);
    free(debugger);
}

struct error *debugger_detach(struct debugger *debugger) {
    return await(debugger, SEND(debugger, &debugger->state, JDWP_VM_DISPOSE), NULL);
}

struct error *debugger_terminate(struct debugger *debugger, int status) {
    TRY(session_check_writable(debugger));
    struct error *error = await(debugger, SEND(debugger, &debugger->state, JDWP_VM_EXIT, INT(status)), NULL);
    if (!debugger->wire.failure)
        return error;
    error_free(error); /* It may be gone before it has answered. */
    return NULL;
}
