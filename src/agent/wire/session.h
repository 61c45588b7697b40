/*
 * The debugger that is attached, as those who send to it see it. It comes and goes only with the gate locked, by the
 * connection's thread.
 */
#pragma once

#include "jdwp/link.h"

/* Takes the link over. */
void session_begin(struct jdwp_link *link);
/* Frees the link. */
void session_end(void);

/* Changes whenever a debugger leaves. For any thread. */
unsigned session_serial(void);
/* For a packet that is no reply. For any thread. */
uint32_t session_next_packet_id(void);
/* Inside the gate, or with it locked. Fills the length in; the caller keeps the packet. Does nothing with no debugger.
 */
void session_send(struct buffer *packet);

/* With the gate locked: the debugger wants an event after other agents' redefinitions, and then reads the code again.
 */
void session_watch_redefinitions(void);
/* For any thread. */
bool session_watches_redefinitions(void);
