#include "base/output/output.h"

#include "base/budget/paced_write.h"
#include "base/cstring.h"
#include "base/memory.h"
#include "base/parallel.h"
#include "base/text.h"

#include <errno.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum {
    PIECE_BYTES = 256 * 1024,
    PIECES_BEFORE_WRITER = 8
};

void output_open(struct output *output) {
    const char *terminal = getenv("TERM"), *no_color = getenv("NO_COLOR");
    *output = (struct output){.has_color = isatty(STDOUT_FILENO) && !(no_color && *no_color) && terminal &&
                                           !string_equals(terminal, "dumb")};
}

/* Writes one piece of a long output while the next is made. An empty piece ends it. */
struct output_writer {
    pthread_t thread;
    sem_t has_piece, is_idle;
    struct buffer piece;
    int failure;
};

static void await(sem_t *semaphore) {
    while (sem_wait(semaphore) != 0)
        continue; /* A signal has come. */
}

static void *write_pieces(void *argument) {
    struct output_writer *writer = argument;
    for (await(&writer->has_piece); writer->piece.length; await(&writer->has_piece)) {
        if (!writer->failure && !paced_write_output(STDOUT_FILENO, writer->piece.data, writer->piece.length))
            writer->failure = errno;
        sem_post(&writer->is_idle);
    }
    return NULL;
}

/* NULL if there is no core or thread for it, which only makes the output slower. */
static struct output_writer *start_writer(void) {
    struct output_writer *writer = memory_allocate(1, sizeof *writer);
    sem_init(&writer->has_piece, 0, 0);
    sem_init(&writer->is_idle, 0, 1);
    if (parallel_workers() > 1 && pthread_create(&writer->thread, NULL, write_pieces, writer) == 0)
        return writer;
    free(writer);
    return NULL;
}

/* Leaves an empty buffer in its place. */
static void hand_over(struct output *output, struct buffer *piece) {
    struct output_writer *writer = output->writer;
    await(&writer->is_idle);
    output->failure = output->failure ?: writer->failure;
    struct buffer written = writer->piece;
    writer->piece = *piece;
    *piece = written;
    piece->length = 0;
    sem_post(&writer->has_piece);
}

static void end_writer(struct output *output) {
    struct buffer nothing = {0};
    hand_over(output, &nothing);
    pthread_join(output->writer->thread, NULL);
    buffer_free(&nothing);
    free(output->writer);
    output->writer = NULL;
}

void output_flush(struct output *output) {
    if (output->writer)
        end_writer(output);
    if (!output->failure && !paced_write_output(STDOUT_FILENO, output->text.data, output->text.length))
        output->failure = errno;
    output->text.length = 0;
}

void output_flush_if_full(struct output *output) {
    if (output->text.length < PIECE_BYTES || output->is_kept)
        return;
    if (++output->pieces == PIECES_BEFORE_WRITER && !output->failure)
        output->writer = start_writer();
    if (output->writer)
        hand_over(output, &output->text);
    else
        output_flush(output);
}

void output_style(struct output *output, enum style style) {
    static const char *const codes[] = {
        [STYLE_PLAIN] = "\033[0m", [STYLE_HEADING] = "\033[1m", [STYLE_ALARM] = "\033[1;31m"};
    if (output->has_color)
        buffer_add_string(&output->text, codes[style]);
}

void output_size(struct output *output, uint64_t bytes) {
    text_add_size(&output->text, bytes);
}

void report_line(const char *label, const char *text) {
    struct buffer line = {0};
    text_add_escaped(&line, text);
    fprintf(stderr, "jloupe: %s%s\n", label, buffer_string(&line));
    buffer_free(&line);
}
