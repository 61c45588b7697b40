#include "debugger/session/session.h"

#include "base/clock.h"
#include "base/cstring.h"
#include "debugger/breakpoints/point.h"
#include "debugger/host/host.h"
#include "debugger/program/class_path.h"
#include "debugger/program/classes.h"
#include "debugger/redefinition/watch.h"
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
static const char JDK_PACKAGES[] = "java.* javax.* jdk.* sun.* com.sun.*";

static struct error *open_descriptor(struct debugger *debugger) {
    debugger->descriptor = epoll_create1(EPOLL_CLOEXEC);
    debugger->alarm = timerfd_create(CLOCK_MONOTONIC, TFD_CLOEXEC);
    struct epoll_event readable = {.events = EPOLLIN};
    if (epoll_ctl(debugger->descriptor, EPOLL_CTL_ADD, debugger->wire.socket, &readable) != 0 ||
        epoll_ctl(debugger->descriptor, EPOLL_CTL_ADD, debugger->alarm, &readable) != 0)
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
    debugger->has_virtual_threads = jdwp_read_int(&in) >= FIRST_WITH_VIRTUAL_THREADS;
    jdwp_read_int(&in);
    debugger->facts.vm_version = read_text(&in, &cache->arena);
    debugger->facts.vm_name = read_text(&in, &cache->arena);
    return check_read(&in);
}

static struct error *greet(struct debugger *debugger) {
    TRY(open_descriptor(debugger));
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
    bool has_launched = jdwp_read_int(&in) > 0;
    TRY(class_named(debugger, "Ljava/lang/String;", NULL, &debugger->string_class));
    session_warn(debugger, "other agents' retransformations will not be noticed", redefinition_watch_begin(debugger));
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
    debugger->skipped = memory_copy_string(JDK_PACKAGES);
    debugger->host.ops = &host_reading;
    struct error *error = greet(debugger);
    if (error)
        debugger_free(debugger);
    *opened = error ? NULL : debugger;
    return error;
}

void debugger_free(struct debugger *debugger) {
    if (!debugger)
        return;
    points_free(debugger);
    redefinition_watch_free(debugger);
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
    wire_close(&debugger->wire);
    close(debugger->descriptor);
    close(debugger->alarm);
    buffer_free(&debugger->question);
    buffer_free(&debugger->working_set);
    map_free(&debugger->classes);
    map_free(&debugger->long_strings);
    VECTOR_FREE(&debugger->undecided);
    VECTOR_FREE(&debugger->failed_conditions);
    VECTOR_FREE(&debugger->events);
    VECTOR_FREE(&debugger->step.goals);
    VECTOR_FREE(&debugger->late_calls);
    VECTOR_FREE(&debugger->held_threads);
    VECTOR_FREE(&debugger->returning_threads);
    VECTOR_FREE(&debugger->recent_threads);
    VECTOR_FREE(&debugger->listed_threads);
    VECTOR_FREE(&debugger->named_threads);
    free(debugger->arrivals);
    free(debugger->skipped);
    free(debugger);
}

const struct debugger_facts *debugger_facts(const struct debugger *debugger) {
    return &debugger->facts;
}

int debugger_descriptor(const struct debugger *debugger) {
    return debugger->descriptor;
}

bool debugger_has_failed(const struct debugger *debugger) {
    return debugger->wire.failure;
}

bool debugger_is_stopped(const struct debugger *debugger) {
    return debugger->is_stopped;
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

void session_enter(struct debugger *debugger) {
    if (!debugger->holds_vm)
        session_drop_state(debugger);
}

void session_drop_state(struct debugger *debugger) {
    VECTOR_EACH (object, &debugger->pinned)
        POST(debugger, JDWP_OBJECT_ENABLE_COLLECTION, ID(*object));
    VECTOR_FREE(&debugger->pinned);
    VECTOR_FREE(&debugger->unpinned);
    map_free(&debugger->objects);
    arena_free(&debugger->host.arena);
    cache_free(debugger, &debugger->state);
}

void session_hold(struct debugger *debugger) {
    if (debugger->holds_vm)
        return;
    if (!debugger->facts.is_read_only)
        POST(debugger, JDWP_VM_SUSPEND);
    if (debugger->held_by_event)
        POST(debugger, JDWP_THREAD_RESUME, ID(debugger->held_by_event));
    debugger->held_by_event = 0;
    debugger->holds_vm = true;
    cache_forget(&debugger->state);
}

struct error *session_check_writable(const struct debugger *debugger) {
    if (debugger->facts.is_read_only)
        return error_new(ERROR_UNSUPPORTED, "this is a core or a capture, where nothing can run or change");
    return debugger->wire.failure ? error_new(ERROR_FAILED, "%s", debugger->wire.failure) : NULL;
}

bool session_has_suspended(const struct debugger *debugger, uint64_t thread) {
    return debugger->holds_vm || debugger->held_by_event == thread || words_contain(&debugger->held_threads, thread);
}

void session_emit(struct debugger *debugger, struct debugger_event event) {
    event.text = event.text ? memory_copy_string(event.text) : NULL;
    event.warning = event.warning ? memory_copy_string(event.warning) : NULL;
    VECTOR_PUSH(&debugger->events, event);
}

void session_warn(struct debugger *debugger, const char *consequence, struct error *error) {
    /* The loss of the link gets its own event. */
    if (error && !debugger->wire.failure) {
        const char *text = arena_printf(&debugger->state.arena, "Warning: %s: %s", consequence, error->message);
        session_emit(debugger, (struct debugger_event){DEBUGGER_LOGGED, .text = text, .warning = error->message});
    }
    error_free(error);
}

struct reply *session_request(struct debugger *debugger, struct jdwp_request request) {
    struct buffer body = {0};
    jdwp_write_request(&body, &request);
    struct reply *reply = SEND(debugger, &debugger->state, JDWP_REQUEST_SET, BYTES(&body));
    buffer_free(&body);
    return reply;
}

struct error *await_request(struct debugger *debugger, struct reply *reply, int32_t *id) {
    struct jdwp_reader in;
    TRY(await(debugger, reply, &in));
    *id = jdwp_read_int(&in);
    return check_read(&in);
}

void session_clear_request(struct debugger *debugger, enum jdwp_event_kind kind, int32_t *id) {
    if (!*id)
        return;
    POST(debugger, JDWP_REQUEST_CLEAR, BYTE(kind), INT(*id));
    map_remove(&debugger->point_by_request, (uint32_t)*id);
    *id = 0;
}

bool words_contain(const word_list *list, uint64_t word) {
    VECTOR_EACH (item, list) {
        if (*item == word)
            return true;
    }
    return false;
}

bool words_remove(word_list *list, uint64_t word) {
    size_t kept = 0, count = list->count;
    VECTOR_EACH (item, list) {
        if (*item != word)
            list->items[kept++] = *item;
    }
    list->count = kept;
    return kept < count;
}
