#include "agent/wire/outbox.h"

#include "base/vector.h"
#include "jdwp/extension.h"

#include <inttypes.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <time.h>

enum {
    MESSAGE_BYTES = 8 << 20,
    /* Events that suspend nothing can come without end too, and may not be dropped. */
    ALL_BYTES = MESSAGE_BYTES + (1 << 20),
    SLICE_BYTES = 64 << 10,
    DRAIN_SECONDS = 2,
};

struct loss {
    int32_t request_id;
    uint64_t count;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t has_work = PTHREAD_COND_INITIALIZER, has_sent = PTHREAD_COND_INITIALIZER;
static struct jdwp_link *inner;
static struct buffer waiting;
static uint64_t queued_bytes, sent_bytes;
static VECTOR(struct loss) losses;
static bool has_sender;

uint32_t outbox_next_packet_id(void) {
    static atomic_uint last;
    return ++last;
}

static void enqueue(const struct buffer *packet) {
    buffer_append(&waiting, packet->data, packet->length);
    queued_bytes += packet->length;
    pthread_cond_signal(&has_work);
}

static void enqueue_losses(void) {
    VECTOR_EACH (loss, &losses) {
        struct buffer note = {0};
        char count[24];
        snprintf(count, sizeof count, "%" PRIu64, loss->count);
        jdwp_begin_command(&note, outbox_next_packet_id(), JDWP_JLOUPE_NOTE);
        jdwp_write_byte(&note, JDWP_NOTE_DROPPED);
        jdwp_write_int(&note, loss->request_id);
        jdwp_write_id(&note, 0);
        jdwp_write_string(&note, count);
        jdwp_finish(&note);
        enqueue(&note);
        buffer_free(&note);
    }
    losses.count = 0;
}

/* Whole packets from `start` on. */
static struct buffer slice_of(const struct buffer *packets, size_t start) {
    size_t end = start;
    while (end < packets->length && end - start < SLICE_BYTES)
        end += jdwp_read_number(&(struct jdwp_reader){.next = (const uint8_t *)packets->data + end, .left = 4}, 4);
    return (struct buffer){.data = packets->data + start, .length = end - start};
}

/* With the lock, which it lets go meanwhile. What cannot be sent counts as sent, so that nobody waits for it. */
static void send_waiting(void) {
    struct buffer batch = waiting;
    waiting = (struct buffer){0};
    for (size_t done = 0; done < batch.length;) {
        pthread_mutex_unlock(&lock);
        struct buffer slice = slice_of(&batch, done);
        if (!inner->send(inner, &slice))
            inner->shut_down(inner);
        pthread_mutex_lock(&lock);
        done += slice.length;
        sent_bytes += slice.length;
        if (done == batch.length)
            enqueue_losses();
        pthread_cond_broadcast(&has_sent);
    }
    buffer_free(&batch);
}

static void *run_sender(void *argument UNUSED) {
    pthread_mutex_lock(&lock);
    for (;;) {
        while (!waiting.length)
            pthread_cond_wait(&has_work, &lock);
        send_waiting();
    }
    return NULL;
}

static bool start_sender(void) {
    pthread_t thread;
    if (!has_sender && (has_sender = !pthread_create(&thread, NULL, run_sender, NULL)))
        pthread_detach(thread);
    return has_sender;
}

static void count_loss(int32_t request_id) {
    VECTOR_EACH (loss, &losses) {
        if (loss->request_id == request_id) {
            loss->count++;
            return;
        }
    }
    VECTOR_PUSH(&losses, (struct loss){request_id, 1});
}

void outbox_post_message(const struct buffer *packet, int32_t request_id) {
    pthread_mutex_lock(&lock);
    /* Once one is dropped the rest are too, until the note has its place, so that it stands where the gap is. */
    if (!start_sender() || losses.count || queued_bytes - sent_bytes >= MESSAGE_BYTES)
        count_loss(request_id);
    else
        enqueue(packet);
    pthread_mutex_unlock(&lock);
}

/* It is sent at once if no message is ahead of it, and else waits until at most `slack` bytes up to its end are left.
 */
static bool send_in_order(const struct buffer *packet, uint64_t slack) {
    pthread_mutex_lock(&lock);
    enqueue_losses();
    while (!has_sender && waiting.length)
        send_waiting();
    bool is_direct = queued_bytes == sent_bytes;
    if (!is_direct)
        enqueue(packet);
    for (uint64_t end = queued_bytes; sent_bytes + slack < end;)
        pthread_cond_wait(&has_sent, &lock);
    pthread_mutex_unlock(&lock);
    return !is_direct || inner->send(inner, packet);
}

bool outbox_post(const struct buffer *packet) {
    return send_in_order(packet, ALL_BYTES);
}

void outbox_drain(void) {
    pthread_mutex_lock(&lock);
    for (bool is_read = true; is_read && sent_bytes < queued_bytes;) {
        struct timespec deadline;
        clock_gettime(CLOCK_REALTIME, &deadline);
        deadline.tv_sec += DRAIN_SECONDS;
        is_read = !pthread_cond_timedwait(&has_sent, &lock, &deadline);
    }
    pthread_mutex_unlock(&lock);
}

static enum jdwp_receipt receive_packet(struct jdwp_link *link UNUSED, struct jdwp_packet *packet) {
    return inner->receive(inner, packet);
}

static bool send_packets(struct jdwp_link *link UNUSED, const struct buffer *packets) {
    return send_in_order(packets, 0);
}

static void shut_down(struct jdwp_link *link UNUSED) {
    inner->shut_down(inner);
}

/* The link has been shut down, so the sender is soon done with it. */
static void free_link(struct jdwp_link *link UNUSED) {
    pthread_mutex_lock(&lock);
    losses.count = 0;
    while (sent_bytes < queued_bytes)
        pthread_cond_wait(&has_sent, &lock);
    pthread_mutex_unlock(&lock);
    inner->free(inner);
}

struct jdwp_link *outbox_open(struct jdwp_link *link) {
    static struct jdwp_link outer = {receive_packet, send_packets, shut_down, free_link};
    inner = link;
    return &outer;
}
