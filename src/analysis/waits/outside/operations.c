/* Which threads are in an operation on the outside, and on which descriptor. All Java I/O passes these few classes. */
#include "analysis/waits/frames.h"
#include "analysis/waits/outside/private.h"
#include "model/field_types.h"
#include "model/value_operations.h"

#include <arpa/inet.h>

enum {
    DEEPEST_OPERATION = 14,
    CALLERS_WITH_STREAM = 4
};

static const struct gateway {
    const char *holder; /* The start of its name. */
    bool is_socket;
} GATEWAYS[] = {
    {"sun.nio.ch.NioSocketImpl", true}, /* JDK-8221481, in 13. The next three were before it. */
    {"java.net.SocketInputStream", true},    {"java.net.SocketOutputStream", true},
    {"java.net.PlainSocketImpl", true},      {"sun.nio.ch.SocketChannelImpl", true},
    {"sun.nio.ch.SocketAdaptor", true},      {"sun.nio.ch.ServerSocket", true},
    {"sun.nio.ch.SelectorImpl", true},       {"java.io.FileInputStream", false},
    {"java.io.FileOutputStream", false},     {"java.io.RandomAccessFile", false},
    {"sun.nio.ch.FileChannelImpl", false},   {"sun.nio.ch.SinkChannelImpl", false},
    {"sun.nio.ch.SourceChannelImpl", false}, {"java.net.Inet4AddressImpl", false},
    {"java.net.Inet6AddressImpl", false},
};

/* The first whose word is in the method's name counts. */
static const struct {
    const char *word;
    enum operation operation;
} VERBS[] = {
    {"accept", OPERATION_ACCEPT}, {"connect", OPERATION_CONNECT}, {"select", OPERATION_SELECT},
    {"read", OPERATION_READ},     {"write", OPERATION_WRITE},     {"transferTo", OPERATION_WRITE},
    {"force", OPERATION_WRITE},   {"lookup", OPERATION_LOOK_UP},  {"getHostBy", OPERATION_LOOK_UP},
    {"open", OPERATION_OPEN},     {"lock", OPERATION_LOCK},
};

/* The same for all threads with one stack. */
struct stack_operation {
    enum operation operation;
    bool is_on_socket;
    bool is_native, is_parked_by_poller, has_timed_frame;
    size_t depth; /* The frames that may have its stream or socket. */
};

static bool is_await_of_child(const struct method *method) {
    return method_is(method, "java.lang.ProcessImpl", "waitFor") ||
           method_is(method, "java.lang.UNIXProcess", "waitFor");
}

static void match_gateway(const struct method *method, struct stack_operation *out) {
    for (const struct gateway *gateway = GATEWAYS; gateway < GATEWAYS + COUNT_OF(GATEWAYS); gateway++) {
        if (!string_starts_with(method->holder->name, gateway->holder))
            continue;
        out->is_on_socket = gateway->is_socket;
        out->has_timed_frame |= string_starts_with(method->name, "timed");
        for (size_t i = 0; i < COUNT_OF(VERBS) && !out->operation; i++)
            out->operation = strcasestr(method->name, VERBS[i].word) ? VERBS[i].operation : OPERATION_NONE;
    }
}

static struct stack_operation classify(const struct stack *stack) {
    const struct stack_frame *top = stack_top_java_frame(stack);
    struct stack_operation found = {.is_native = top && top->location->method->access & ACC_NATIVE};
    for (const struct stack_frame *frame = top; top && frame < stack->frames + stack->count && !found.operation;
         frame++) {
        if (frame - top >= DEEPEST_OPERATION || !location_is_in_jdk(frame->location))
            break;
        const struct method *method = frame->location->method;
        found.is_parked_by_poller |= string_starts_with(method->holder->name, "sun.nio.ch.Poller");
        found.depth = frame - stack->frames + 1 + CALLERS_WITH_STREAM;
        if (is_await_of_child(method))
            found.operation = OPERATION_AWAIT_CHILD;
        else
            match_gateway(method, &found);
    }
    return found;
}

static const char *host_of(struct objects *objects, uint64_t address) {
    uint64_t holder = objects_get(objects, address, "java.net.InetAddress.holder");
    const char *name = objects_string(objects, objects_get(objects, holder, "hostName"));
    return name && *name ? name : NULL;
}

static void read_address(struct outside *outside, uint64_t address, int64_t port, struct io_wait *io) {
    struct objects *objects = outside->objects;
    uint64_t bytes = objects_get(objects, objects_get(objects, address, "holder6"), "ipaddress");
    uint32_t ipv4 =
        htonl(objects_get(objects, objects_get(objects, address, "java.net.InetAddress.holder"), "address"));
    struct in6_addr ipv6;
    char text[INET6_ADDRSTRLEN];
    io->host = host_of(objects, address);
    if (objects->values && objects_length(objects, bytes) == sizeof ipv6) {
        for (uint32_t i = 0; i < sizeof ipv6; i++)
            ipv6.s6_addr[i] = (uint8_t)objects->values->element(objects, bytes, i, 'B').bits;
        io->address = arena_printf(outside->arena, "[%s]:%d", inet_ntop(AF_INET6, &ipv6, text, sizeof text), (int)port);
    } else if (address && !bytes)
        io->address = arena_printf(outside->arena, "%s:%d", inet_ntop(AF_INET, &ipv4, text, sizeof text), (int)port);
}

/* The object with the descriptor behind a stream, which is all that compiled code may have kept. */
static uint64_t unwrap(struct objects *objects, uint64_t object) {
    static const char *const wrapped[] = {
        "java.net.SocketInputStream.impl", "java.net.SocketOutputStream.impl", "java.io.FilterOutputStream.out",
        "java.io.FilterInputStream.in",    "sun.nio.ch.SocketAdaptor.sc",
    };
    for (int depth = 0; depth < CALLERS_WITH_STREAM; depth++) {
        uint64_t inner = 0;
        for (size_t i = 0; i < COUNT_OF(wrapped) && !inner; i++)
            inner = objects_get(objects, object, wrapped[i]);
        if (!inner)
            break;
        object = inner;
    }
    return object;
}

static bool read_channel(struct outside *outside, uint64_t object, struct io_wait *io) {
    struct objects *objects = outside->objects;
    struct klass *klass = objects_class_of(objects, object);
    const struct java_field *field = klass ? objects_find_field(objects, klass, "fd") : NULL;
    if (!field || !field_type_has(objects, object, field, "Ljava/io/FileDescriptor;") ||
        klass_is_a(klass, "java.nio.Buffer"))
        return false;
    uint64_t descriptor = objects_get(objects, object, "fd");
    io->descriptor = descriptor ? (int64_t)objects_get(objects, descriptor, "fd") : NOT_TOLD;
    io->address = objects_string(objects, objects_get(objects, object, "path"));
    uint64_t remote = objects_get(objects, objects_get(objects, object, "remoteAddress"), "holder");
    if (remote)
        read_address(outside, objects_get(objects, remote, "addr"), (int64_t)objects_get(objects, remote, "port"), io);
    if (klass_is_a(klass, "java.net.SocketImpl")) {
        read_address(outside, objects_get(objects, object, "address"), (int64_t)objects_get(objects, object, "port"),
                     io);
        if (io->operation == OPERATION_READ)
            io->timeout = (double)(int64_t)objects_get(objects, object, "timeout") / 1e3;
    }
    return true;
}

static void read_objects(struct outside *outside, size_t depth, struct io_wait *io) {
    struct objects *objects = outside->objects;
    frame_object_list held = {0};
    frames_list_objects(outside->reader, io->thread, depth, &held);
    VECTOR_EACH (each, &held) {
        uint64_t object = each->object;
        struct klass *klass = objects_class_of(objects, object);
        if (io->operation == OPERATION_AWAIT_CHILD) {
            if (klass_is_a(klass, "java.lang.Process") && (io->child = (int64_t)objects_get(objects, object, "pid")))
                break;
        } else if (io->operation == OPERATION_LOOK_UP) {
            if (klass_is_a(klass, "java.lang.String") && (io->host = objects_string(objects, object)))
                break;
        } else if (io->operation == OPERATION_OPEN) {
            if (klass_is_a(klass, "java.lang.String") && (io->address = objects_string(objects, object)))
                break;
        } else if (io->operation == OPERATION_SELECT) {
            if (objects_get(objects, object, "sun.nio.ch.EPollSelectorImpl.epfd"))
                io->descriptor = (int64_t)objects_get(objects, object, "epfd");
        } else if (read_channel(outside, unwrap(objects, object), io)) {
            break;
        }
    }
    VECTOR_FREE(&held);
}

/* A client that waits in a selector of its own is reading from that selector's one socket, or connecting it. */
static bool narrow_to_socket(const struct surroundings *known, struct io_wait *io) {
    const struct open_file *only = NULL;
    VECTOR_EACH (watched, &known->watched) {
        const struct open_file *file =
            watched->set == io->descriptor ? surroundings_file(known, known->survey.process, watched->number) : NULL;
        if (!file || !open_file_is_socket(file))
            continue;
        if (only)
            return false;
        only = file;
    }
    const struct socket_facts *socket = only ? surroundings_socket(known, only->inode) : NULL;
    if (!socket || socket->is_accepted || !*socket->remote)
        return false;
    io->descriptor = only->number;
    io->operation = socket->unsent > 0 && string_equals(socket->protocol, "tcp") ? OPERATION_WRITE : OPERATION_READ;
    return true;
}

/* For native libraries that do their own I/O, and the JDK's code beside its gateways. */
static enum operation operation_of_call(const struct blocked_call *call) {
    static const enum operation operations[] = {
        [CALL_READ] = OPERATION_READ,     [CALL_WRITE] = OPERATION_WRITE, [CALL_CONNECT] = OPERATION_CONNECT,
        [CALL_ACCEPT] = OPERATION_ACCEPT, [CALL_LOCK] = OPERATION_LOCK,   [CALL_OPEN] = OPERATION_OPEN};
    return call && (uint64_t)call->kind < COUNT_OF(operations) ? operations[call->kind] : OPERATION_NONE;
}

static void read_timeout(struct outside *outside, const struct stack_operation *found, struct io_wait *io) {
    struct inspector *inspector = outside->reader->inspector;
    if (io->timeout <= 0 && io->call && io->call->timeout_ms > 0)
        io->timeout = (double)io->call->timeout_ms / 1e3;
    if (io->timeout <= 0 && thread_waits_timed(io->thread) && inspector->mark_wait)
        io->timeout = inspector->mark_wait(inspector, io->thread).timeout;
    io->is_timed = io->timeout > 0 || thread_waits_timed(io->thread) || found->has_timed_frame;
}

/* Of a thread that has had no CPU to show its call. Most files never keep their callers waiting. */
static bool may_sleep(const struct surroundings *known, const struct io_wait *io) {
    const struct open_file *file = surroundings_file(known, known->survey.process, io->descriptor);
    return !file || open_file_is_pipe(file) || open_file_is_socket(file) || string_starts_with(file->path, "/dev/pts/");
}

static void read_thread(struct outside *outside, const struct java_thread *thread,
                        const struct stack_operation *found) {
    const struct surroundings *known = outside->known;
    bool is_in_call = thread->status == STATUS_RUNNABLE && found->is_native;
    bool is_parked = thread_waits_untimed(thread) || thread_waits_timed(thread);
    if (!is_in_call && !(is_parked && (found->is_parked_by_poller || found->operation == OPERATION_AWAIT_CHILD)))
        return;
    const struct java_thread *runner = thread->kind == THREAD_VIRTUAL ? thread->partner : thread;
    struct io_wait io = {thread, found->operation, found->is_on_socket, .descriptor = NOT_TOLD};
    io.call = is_in_call && runner ? surroundings_call(known, runner->target_id) : NULL;
    if (io.operation && io.operation != OPERATION_ACCEPT && outside->objects)
        read_objects(outside, found->depth, &io);
    io.operation = io.operation ? io.operation : operation_of_call(io.call);
    if (!io.operation)
        return;
    /* The call was read a moment before the frames, so it may be an earlier one. */
    if (io.call && io.call->kind == CALL_OTHER)
        io.call = may_sleep(known, &io) ? io.call : NULL;
    else if (io.call && io.descriptor < 0)
        io.descriptor = io.call->descriptor;
    else if (io.call && io.call->descriptor != io.descriptor)
        io.call = NULL;
    if (io.operation == OPERATION_SELECT) {
        /* Selecting in a standing loop is what event loops do. */
        io.intent = intent_of(outside, thread);
        if (!io.intent->has_asked || io.intent->listens || io.intent->repeats || !narrow_to_socket(known, &io))
            return;
    }
    io.file = surroundings_file(known, known->survey.process, io.descriptor);
    io.is_on_socket = io.file && io.operation != OPERATION_LOOK_UP ? open_file_is_socket(io.file) : io.is_on_socket;
    io.intent = intent_of(outside, thread);
    read_timeout(outside, found, &io);
    VECTOR_PUSH(&outside->waits, io);
}

void operations_read(struct outside *outside) {
    struct map by_stack = {0};
    VECTOR_EACH (thread, &outside->reader->dump->threads) {
        if (thread->kind == THREAD_NATIVE || (thread->kind == THREAD_PLATFORM && thread->partner))
            continue;
        struct stack_operation *found = map_get(&by_stack, (uintptr_t)thread->stack);
        if (!found) {
            found = ARENA_NEW(outside->arena, struct stack_operation);
            *found = classify(thread->stack);
            map_put(&by_stack, (uintptr_t)thread->stack, found);
        }
        read_thread(outside, thread, found);
    }
    map_free(&by_stack);
}
