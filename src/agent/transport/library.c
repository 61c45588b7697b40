#include "agent/transport/transport.h"

#include "agent/jvm/jvm.h"
#include "agent/options.h"
#include "agent/transport/guard.h"
#include "base/clock.h"
#include "base/memory.h"
#include "jdwp/listener.h"

#include <dlfcn.h>
#include <jdwpTransport.h>
#include <pthread.h>
#include <stdlib.h>

#define CALL(function, ...) (*library)->function(library, ##__VA_ARGS__)

static jdwpTransportEnv *library;
static jbyte *received;
static pthread_mutex_t sending = PTHREAD_MUTEX_INITIALIZER;

static struct error *check(jdwpTransportError number) {
    if (!number)
        return NULL;
    char *text = NULL;
    CALL(GetLastError, &text);
    struct error *error = error_new(ERROR_FAILED, "transport error %d: %s", number, text ? text : "no reason given");
    free(text);
    return error;
}

static enum jdwp_receipt receive_packet(struct jdwp_link *link UNUSED, struct jdwp_packet *packet) {
    free(received);
    received = NULL;
    jdwpPacket wire = {0};
    const jdwpCmdPacket *command = &wire.type.cmd;
    if (CALL(ReadPacket, &wire) || !command->len)
        return JDWP_CLOSED;
    bool is_reply = command->flags & JDWPTRANSPORT_FLAGS_REPLY;
    received = is_reply ? wire.type.reply.data : command->data;
    *packet = (struct jdwp_packet){.id = command->id,
                                   .is_reply = is_reply,
                                   .command = (uint8_t)command->cmdSet << 8 | (uint8_t)command->cmd,
                                   .body = {.next = (const uint8_t *)(received ? received : &command->flags),
                                            .left = command->len - JDWP_HEADER_SIZE}};
    return command->len < JDWP_HEADER_SIZE || command->len > JDWP_COMMAND_LIMIT ? JDWP_MALFORMED : JDWP_RECEIVED;
}

static bool send_packet(const struct buffer *bytes) {
    struct jdwp_packet packet;
    if (!jdwp_packet_decode(bytes->data, bytes->length, &packet))
        return false;
    jdwpPacket wire;
    jint length = (jint)bytes->length;
    jbyte *body = (jbyte *)bytes->data + JDWP_HEADER_SIZE;
    if (packet.is_reply)
        wire.type.reply =
            (jdwpReplyPacket){length, (jint)packet.id, (jbyte)JDWPTRANSPORT_FLAGS_REPLY, (jshort)packet.error, body};
    else
        wire.type.cmd =
            (jdwpCmdPacket){length, (jint)packet.id, 0, (jbyte)(packet.command >> 8), (jbyte)packet.command, body};
    pthread_mutex_lock(&sending);
    bool is_sent = !CALL(WritePacket, &wire);
    pthread_mutex_unlock(&sending);
    return is_sent;
}

static bool send_packets(struct jdwp_link *link UNUSED, const struct buffer *packets) {
    for (size_t done = 0, length; done < packets->length; done += length) {
        length = jdwp_read_number(&(struct jdwp_reader){.next = (const uint8_t *)packets->data + done, .left = 4}, 4);
        if (!send_packet(&(struct buffer){.data = packets->data + done, .length = length}))
            return false;
    }
    return true;
}

static void close_link(struct jdwp_link *link UNUSED) {
    CALL(Close);
}

static struct jdwp_link only_link = {receive_packet, send_packets, close_link, close_link};

static struct error *start_listening(const char *address, const char **actual) {
    static char *kept;
    free(kept);
    kept = NULL;
    TRY(transport_guard_prepare());
    TRY(check(CALL(StartListening, address, &kept)));
    *actual = kept ? kept : address ? address : "";
    struct error *error = transport_guard_find_listener(*actual);
    if (error)
        CALL(StopListening);
    return error;
}

/* The library has shaken hands by the time we see the peer, but has read no packet of it. */
static struct error *accept_admitted(void) {
    double deadline = clock_seconds() + options.timeout_ms / 1e3;
    for (;;) {
        double left_ms = (deadline - clock_seconds()) * 1e3;
        TRY(check(CALL(Accept, options.timeout_ms ? (jlong)MAX_OF(left_ms, 1) : 0, 0)));
        struct error *refusal = transport_guard_check();
        if (!refusal)
            return NULL;
        jdwp_tell_of_refusal(&(struct jdwp_accept_options){.refused = transport_guard_log}, refusal);
        CALL(Close);
    }
}

static struct error *accept_debugger(int interrupt UNUSED, struct jdwp_link **link) {
    struct error *error = accept_admitted();
    CALL(StopListening);
    *link = error ? NULL : &only_link;
    return error;
}

static struct error *attach_to_debugger(int interrupt UNUSED, struct jdwp_link **link) {
    TRY(check(CALL(Attach, options.address, options.timeout_ms, 0)));
    *link = &only_link;
    return NULL;
}

static void *allocate(jint size) {
    return size < 0 || size > JDWP_COMMAND_LIMIT ? NULL : malloc(MAX_OF(size, 1));
}

/* Beside the JDK's own libraries, else on the system's path. */
static void *load(void) {
    JVMTI_OWNED char *folders = NULL;
    struct buffer path = {0};
    void *loaded = NULL;
    TOLERATE(JVMTI(GetSystemProperty, "sun.boot.library.path", &folders), "the system's path is left");
    for (char *rest = folders, *folder = ""; folder && !loaded;) {
        folder = strsep(&rest, ":");
        path.length = 0;
        buffer_printf(&path, "%s%slib%s.so", folder ? folder : "", folder ? "/" : "", options.transport);
        loaded = dlopen(buffer_string(&path), RTLD_LAZY);
    }
    buffer_free(&path);
    return loaded;
}

struct error *transport_open_library(const struct transport **transport) {
    static const struct transport functions = {start_listening, accept_debugger, attach_to_debugger};
    static jdwpTransportCallback memory = {allocate, free};
    *transport = &functions;
    void *loaded = load();
    jdwpTransport_OnLoad_t on_load = loaded ? (jdwpTransport_OnLoad_t)dlsym(loaded, "jdwpTransport_OnLoad") : NULL;
    if (!on_load)
        return error_new(ERROR_NOT_FOUND, "transport library not found: %s; put lib%s.so on the library path",
                         options.transport, options.transport);
    bool is_configurable = on_load(jvm.java, &memory, JDWPTRANSPORT_VERSION_1_1, &library) == JNI_OK;
    if (!is_configurable && on_load(jvm.java, &memory, JDWPTRANSPORT_VERSION_1_0, &library) != JNI_OK)
        return error_new(ERROR_FAILED, "transport %s takes neither version 1.1 nor 1.0 of the interface",
                         options.transport);
    if (!is_configurable && options.allow)
        return error_new(ERROR_UNSUPPORTED, "transport %s cannot enforce allow; leave that out", options.transport);
    return is_configurable ? check(CALL(SetTransportConfiguration, &(jdwpTransportConfiguration){options.allow}))
                           : NULL;
}
