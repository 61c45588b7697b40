#include "dap/protocol/inbox.h"

#include "base/cstring.h"
#include "base/vector.h"
#include "dap/protocol/framing.h"

#include <errno.h>
#include <poll.h>
#include <pthread.h>
#include <sys/eventfd.h>
#include <unistd.h>

enum {
    GRACE_MS = 2000
};

struct dap_inbox {
    int input;
    int waiting; /* These two are eventfds. This one counts the messages. */
    int interrupt;
    pthread_t reader;
    pthread_mutex_t lock;
    VECTOR(struct dap_received) queue;
    size_t taken;
};

static void post(struct dap_inbox *inbox, struct dap_received received) {
    pthread_mutex_lock(&inbox->lock);
    VECTOR_PUSH(&inbox->queue, received);
    pthread_mutex_unlock(&inbox->lock);
    eventfd_write(inbox->waiting, 1);
}

static struct dap_received read_message(int input, struct dap_stream *stream) {
    struct dap_frame frame;
    struct dap_received received = {.is_last = true};
    while (!(received.error = dap_stream_next(stream, &frame)) && !frame.body) {
        char bytes[16384];
        poll(&(struct pollfd){input, POLLIN, 0}, 1, -1);
        ssize_t got = read(input, bytes, sizeof bytes);
        if (got < 0 && (errno == EINTR || errno == EAGAIN))
            continue;
        if (got < 0 && errno != ECONNRESET)
            received.error = error_from_errno("cannot read from the editor");
        else if (got <= 0 && dap_stream_is_inside_message(stream))
            received.error = error_new(ERROR_CORRUPT, "the input ended inside a message");
        if (got <= 0)
            return received;
        buffer_append(&stream->bytes, bytes, got);
    }
    if (received.error)
        return received;
    received.error = dap_frame_parse(frame, &received.message);
    const char *command = json_object_get_string(json_object_object_get(received.message, "command"));
    received.is_last = command && string_equals(command, "disconnect");
    return received;
}

static void *read_messages(void *argument) {
    struct dap_inbox *inbox = argument;
    struct dap_stream stream = {0};
    for (struct dap_received received = {0}; !received.is_last;)
        post(inbox, received = read_message(inbox->input, &stream));
    buffer_free(&stream.bytes);
    poll(&(struct pollfd){inbox->interrupt, POLLIN, 0}, 1, GRACE_MS);
    eventfd_write(inbox->interrupt, 1);
    return NULL;
}

static void free_inbox(struct dap_inbox *inbox) {
    close(inbox->waiting);
    close(inbox->interrupt);
    VECTOR_FREE(&inbox->queue);
    free(inbox);
}

struct error *dap_inbox_open(int input, struct dap_inbox **opened) {
    struct dap_inbox *inbox = *opened = memory_allocate(1, sizeof *inbox);
    *inbox = (struct dap_inbox){.input = input,
                                .waiting = eventfd(0, EFD_CLOEXEC | EFD_SEMAPHORE),
                                .interrupt = eventfd(0, EFD_CLOEXEC),
                                .lock = PTHREAD_MUTEX_INITIALIZER};
    if (inbox->waiting >= 0 && inbox->interrupt >= 0 &&
        !(errno = pthread_create(&inbox->reader, NULL, read_messages, inbox)))
        return NULL;
    struct error *error = error_from_errno("cannot start reading from the editor");
    free_inbox(inbox);
    return error;
}

void dap_inbox_close(struct dap_inbox *inbox) {
    eventfd_write(inbox->interrupt, 1);
    pthread_join(inbox->reader, NULL);
    free_inbox(inbox);
}

int dap_inbox_descriptor(const struct dap_inbox *inbox) {
    return inbox->waiting;
}

struct dap_received dap_inbox_take(struct dap_inbox *inbox) {
    while (eventfd_read(inbox->waiting, &(eventfd_t){0}))
        continue;
    pthread_mutex_lock(&inbox->lock);
    struct dap_received received = inbox->queue.items[inbox->taken++];
    if (inbox->taken == inbox->queue.count)
        inbox->taken = inbox->queue.count = 0;
    pthread_mutex_unlock(&inbox->lock);
    return received;
}

int dap_inbox_interrupt(const struct dap_inbox *inbox) {
    return inbox->interrupt;
}
