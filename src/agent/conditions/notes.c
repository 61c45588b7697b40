#include "agent/conditions/notes.h"

#include "agent/wire/outbox.h"
#include "agent/wire/session.h"
#include "agent/wire/values.h"

void notes_send(JNIEnv *env, jthread thread, int32_t request_id, enum jdwp_note_kind kind, const char *text) {
    struct buffer packet = {0};
    jdwp_begin_command(&packet, outbox_next_packet_id(), JDWP_JLOUPE_NOTE);
    jdwp_write_byte(&packet, kind);
    jdwp_write_int(&packet, request_id);
    values_write_object(env, &packet, thread);
    jdwp_write_string(&packet, text);
    if (kind == JDWP_NOTE_LOG)
        session_send_message(&packet, request_id);
    else
        session_send(&packet);
    buffer_free(&packet);
}
