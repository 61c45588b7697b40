/*
 * Log messages on their way to the debugger, which a thread of its own sends so that the application never waits.
 * Whatever else is sent keeps its place among them. For any thread; it has a leaf lock.
 */
#pragma once

#include "jdwp/link.h"

/* Takes the link over, and returns the one to use in its place, whose `send` waits until the packet is out. */
struct jdwp_link *outbox_open(struct jdwp_link *link);

/* For a packet that is no reply. */
uint32_t outbox_next_packet_id(void);
/* Never waits. If the queue is full the packet is dropped, and a note tells how many of that request's were. */
void outbox_post_message(const struct buffer *packet, int32_t request_id);
/* Never drops, and does not wait behind messages. False if the peer is gone. */
bool outbox_post(const struct buffer *packet);
/* Before the process ends: waits for what is queued, as long as the debugger goes on reading. */
void outbox_drain(void);
