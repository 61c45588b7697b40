#include "dap/protocol/outbox.h"

#include "base/text.h"
#include "dap/protocol/framing.h"

#include <errno.h>
#include <poll.h>
#include <stdio.h>
#include <unistd.h>

static json_object *put(json_object *parent, const char *key, json_object *value) {
    if (key)
        json_object_object_add(parent, key, value);
    else
        json_object_array_add(parent, value);
    return value;
}

void dap_put_text(json_object *parent, const char *key, const char *text) {
    if (!text)
        return;
    /* json-c would pass on a target's modified or broken UTF-8. */
    struct buffer quoted = {0};
    text_add_json(&quoted, text);
    json_object_set_serializer(put(parent, key, json_object_new_string("")), json_object_userdata_to_json_string,
                               buffer_take_string(&quoted), json_object_free_userdata);
}

void dap_put_integer(json_object *parent, const char *key, int64_t value) {
    put(parent, key, json_object_new_int64(value));
}

void dap_put_boolean(json_object *parent, const char *key, bool value) {
    put(parent, key, json_object_new_boolean(value));
}

json_object *dap_put_object(json_object *parent, const char *key) {
    return put(parent, key, json_object_new_object());
}

json_object *dap_put_array(json_object *parent, const char *key) {
    return put(parent, key, json_object_new_array());
}

static void write_all(int output, const struct buffer *bytes) {
    for (size_t done = 0; done < bytes->length;) {
        ssize_t written = write(output, bytes->data + done, bytes->length - done);
        if (written >= 0)
            done += written;
        else if (errno == EAGAIN)
            poll(&(struct pollfd){output, POLLOUT, 0}, 1, -1);
        else if (errno != EINTR)
            return;
    }
}

/* With the lock. */
static void add_message(struct dap_outbox *outbox, const char *type, json_object *message, json_object *body) {
    dap_put_text(message, "type", type);
    if (body)
        put(message, "body", body);
    dap_put_integer(message, "seq", ++outbox->last_seq);
    dap_frame_write(&outbox->unsent, message);
    json_object_put(message);
}

static void add_output(struct dap_outbox *outbox, json_object *body) {
    json_object *event = json_object_new_object();
    dap_put_text(event, "event", "output");
    add_message(outbox, "event", event, body);
}

static void tell_of_dropped(struct dap_outbox *outbox) {
    if (!outbox->backlog.dropped)
        return;
    char text[sizeof BACKLOG_WARNING + 20];
    snprintf(text, sizeof text, BACKLOG_WARNING "\n", outbox->backlog.dropped);
    outbox->backlog.dropped = 0;
    json_object *body = json_object_new_object();
    dap_put_text(body, "category", "console");
    dap_put_text(body, "output", text);
    add_output(outbox, body);
}

static void send_message(struct dap_outbox *outbox, const char *type, json_object *message, json_object *body) {
    pthread_mutex_lock(&outbox->lock);
    tell_of_dropped(outbox);
    add_message(outbox, type, message, body);
    write_all(outbox->output, &outbox->unsent);
    buffer_free(&outbox->unsent);
    pthread_mutex_unlock(&outbox->lock);
}

void dap_send_log(struct dap_outbox *outbox, json_object *body) {
    pthread_mutex_lock(&outbox->lock);
    if (backlog_drops(&outbox->backlog, &outbox->unsent))
        json_object_put(body);
    else
        add_output(outbox, body);
    pthread_mutex_unlock(&outbox->lock);
}

int dap_flush_logs(struct dap_outbox *outbox) {
    pthread_mutex_lock(&outbox->lock);
    backlog_write(&outbox->backlog, &outbox->unsent); /* A client that is gone is noticed by the end of its input. */
    if (!outbox->unsent.length)
        tell_of_dropped(outbox);
    int blocked = outbox->unsent.length ? outbox->backlog.descriptor : -1;
    pthread_mutex_unlock(&outbox->lock);
    return blocked;
}

void dap_send_event(struct dap_outbox *outbox, const char *name, json_object *body) {
    json_object *event = json_object_new_object();
    dap_put_text(event, "event", name);
    send_message(outbox, "event", event, body);
}

void dap_send_request(struct dap_outbox *outbox, const char *command, json_object *arguments) {
    json_object *request = json_object_new_object();
    dap_put_text(request, "command", command);
    json_object_object_add(request, "arguments", arguments);
    send_message(outbox, "request", request, NULL);
}

static json_object *new_response(int64_t request_seq, const char *command, bool success) {
    json_object *response = json_object_new_object();
    dap_put_integer(response, "request_seq", request_seq);
    dap_put_text(response, "command", command);
    dap_put_boolean(response, "success", success);
    return response;
}

void dap_send_response(struct dap_outbox *outbox, int64_t request_seq, const char *command, json_object *body) {
    send_message(outbox, "response", new_response(request_seq, command, true), body);
}

void dap_send_failure(struct dap_outbox *outbox, int64_t request_seq, const char *command, const struct error *error,
                      bool is_shown) {
    json_object *response = new_response(request_seq, command, false), *body = json_object_new_object();
    dap_put_text(response, "message", error->message);
    json_object *details = dap_put_object(body, "error");
    dap_put_integer(details, "id", error->kind + 1);
    /* Braces in a format would name variables. */
    bool has_braces = strchr(error->message, '{');
    dap_put_text(details, "format", has_braces ? "{text}" : error->message);
    if (has_braces)
        dap_put_text(dap_put_object(details, "variables"), "text", error->message);
    dap_put_boolean(details, "showUser", is_shown);
    send_message(outbox, "response", response, body);
}

void dap_send_line(struct dap_outbox *outbox, const char *category, const char *format, ...) {
    struct buffer line = {0};
    va_list arguments;
    va_start(arguments, format);
    buffer_vprintf(&line, format, arguments);
    va_end(arguments);
    buffer_add_char(&line, '\n');
    json_object *body = json_object_new_object();
    dap_put_text(body, "category", category);
    dap_put_text(body, "output", buffer_string(&line));
    dap_send_event(outbox, "output", body);
    buffer_free(&line);
}
