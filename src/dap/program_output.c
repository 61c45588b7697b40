#include "dap/program_output.h"

#include "base/memory.h"
#include "base/text.h"

#include <errno.h>
#include <poll.h>
#include <stdlib.h>
#include <sys/eventfd.h>
#include <unistd.h>

enum {
    PIPE_SIZE = 65536, /* So one read takes all that was written before it. */
    STREAM_COUNT = 2,
};

struct stream {
    const char *category;
    int pipe;
    struct buffer unsent;
};

struct program_output {
    struct dap_outbox *outbox;
    struct stream streams[STREAM_COUNT];
    int stop; /* An eventfd. */
    pthread_t thread;
    pthread_mutex_t lock;
};

/* How many bytes at the end are the start of a character whose rest is yet to come. */
static size_t unfinished_size(const struct buffer *bytes) {
    for (size_t back = 1; back <= 3 && back <= bytes->length; back++) {
        uint8_t byte = bytes->data[bytes->length - back];
        if ((byte & 0xc0) != 0x80)
            return (byte >= 0xf0 ? 4U : byte >= 0xe0 ? 3U : byte >= 0xc0 ? 2U : 1U) > back ? back : 0;
    }
    return 0;
}

/* False at the stream's end. */
static bool forward(struct program_output *output, struct stream *stream) {
    pthread_mutex_lock(&output->lock);
    struct buffer *unsent = &stream->unsent;
    buffer_grow(unsent, PIPE_SIZE);
    ssize_t got = read(stream->pipe, unsent->data + unsent->length, PIPE_SIZE);
    unsent->length += MAX_OF(got, 0);
    size_t kept = got ? unfinished_size(unsent) : 0;
    if (unsent->length > kept) {
        struct buffer text = {0};
        text_add_modified_utf8(&text, (const uint8_t *)unsent->data, unsent->length - kept);
        json_object *body = json_object_new_object();
        dap_put_text(body, "category", stream->category);
        dap_put_text(body, "output", buffer_string(&text));
        dap_send_event(output->outbox, "output", body);
        buffer_free(&text);
        memmove(unsent->data, unsent->data + unsent->length - kept, kept);
        unsent->length = kept;
    }
    pthread_mutex_unlock(&output->lock);
    return got != 0;
}

static void *keep_forwarding(void *argument) {
    struct program_output *output = argument;
    struct pollfd waits[] = {
        {output->streams[0].pipe, POLLIN, 0}, {output->streams[1].pipe, POLLIN, 0}, {output->stop, POLLIN, 0}};
    while (poll(waits, COUNT_OF(waits), -1) <= 0 || !waits[STREAM_COUNT].revents)
        for (int i = 0; i < STREAM_COUNT; i++)
            if (waits[i].revents && !forward(output, &output->streams[i]))
                waits[i].fd = -1;
    return NULL;
}

static void free_output(struct program_output *output) {
    for (int i = 0; i < STREAM_COUNT; i++)
        buffer_free(&output->streams[i].unsent);
    close(output->stop);
    free(output);
}

struct error *program_output_start(struct launched *jvm, struct dap_outbox *outbox, struct program_output **started) {
    struct program_output *output = memory_allocate(1, sizeof *output);
    *output = (struct program_output){
        .outbox = outbox,
        .streams = {{"stdout", jvm->output, jvm->early_output}, {"stderr", jvm->errors, jvm->early_errors}},
        .stop = eventfd(0, EFD_CLOEXEC),
        .lock = PTHREAD_MUTEX_INITIALIZER,
    };
    jvm->early_output = jvm->early_errors = (struct buffer){0};
    program_output_flush(output);
    if (output->stop < 0 || (errno = pthread_create(&output->thread, NULL, keep_forwarding, output))) {
        struct error *error = error_from_errno("cannot read the program's output");
        free_output(output);
        return error;
    }
    *started = output;
    return NULL;
}

void program_output_flush(struct program_output *output) {
    for (int i = 0; output && i < STREAM_COUNT; i++)
        forward(output, &output->streams[i]);
}

void program_output_stop(struct program_output *output) {
    if (!output)
        return;
    eventfd_write(output->stop, 1);
    pthread_join(output->thread, NULL);
    program_output_flush(output);
    free_output(output);
}
