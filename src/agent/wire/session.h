/*
 * The debugger that is attached, as those who send to it see it. It comes and goes only with the gate locked, by the
 * connection's thread.
 */
#pragma once

#include "jdwp/link.h"

/* Takes over the link that outbox_open() has returned. */
void session_begin(struct jdwp_link *link);
/* Frees the link. */
void session_end(void);

/* Changes whenever a debugger leaves. For any thread. */
unsigned session_serial(void);
/* Inside the gate, or with it locked. Fills the length in; the caller keeps the packet. Does nothing with no debugger.
 */
void session_send(struct buffer *packet);
/* The same for a log point's message, which is dropped rather than waited for. */
void session_send_message(struct buffer *packet, int32_t request_id);

/* With the gate locked: the debugger wants an event after other agents' redefinitions, and then reads the code again.
 */
void session_watch_redefinitions(void);
/* For any thread. */
bool session_watches_redefinitions(void);
