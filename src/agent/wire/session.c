#include "agent/wire/session.h"

#include "agent/gate/gate.h"
#include "agent/wire/outbox.h"

#include <stdatomic.h>

static struct jdwp_link *current;
static atomic_uint serial;
static atomic_bool watches_redefinitions;

void session_begin(struct jdwp_link *link) {
    GATE_ASSERT_LOCKED();
    current = link;
}

void session_end(void) {
    GATE_ASSERT_LOCKED();
    current->free(current);
    current = NULL;
    serial++;
    watches_redefinitions = false;
}

unsigned session_serial(void) {
    return serial;
}

void session_send(struct buffer *packet) {
    GATE_ASSERT_INSIDE();
    jdwp_finish(packet);
    if (current && !outbox_post(packet)) {
        LOG("a packet could not be sent");
        current->shut_down(current);
    }
}

void session_send_message(struct buffer *packet, int32_t request_id) {
    GATE_ASSERT_INSIDE();
    jdwp_finish(packet);
    if (current)
        outbox_post_message(packet, request_id);
}

void session_watch_redefinitions(void) {
    GATE_ASSERT_LOCKED();
    watches_redefinitions = true;
}

bool session_watches_redefinitions(void) {
    return watches_redefinitions;
}
