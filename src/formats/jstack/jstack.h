/*
 * Reading thread dumps in text: that of jstack, kill -3 and `jloupe stack`, and both forms of jcmd's
 * Thread.dump_to_file. A file may have any number of them, amid other lines and with a prefix before each line.
 */
#pragma once

#include "base/error.h"
#include "base/warnings.h"
#include "model/dump_series.h"

enum {
    JSTACK_LARGEST_FILE = 1 << 30,
    JSTACK_LARGEST_JSON = 1 << 27, /* Of one dump. The parser takes several times that. */
    JSTACK_MOST_DUMPS = 10000,
    JSTACK_MOST_THREADS = 5000000 /* In all dumps together. */
};

struct jstack_reader;

/* Whether a file that starts so is text that has a dump, or may have one further on. */
bool jstack_recognizes(const uint8_t *bytes, size_t size);

/* The warnings, and the names of the files, must outlive the series. */
struct jstack_reader *jstack_open(struct warnings *warnings);
/* Adds the dumps of a file. Fails if it has none. */
struct error *jstack_read(struct jstack_reader *reader, const char *name, const uint8_t *bytes, size_t size) MUST_USE;
/* Frees the reader, also after a failure. The series has the dumps of the JVM that wrote the last one. */
void jstack_close(struct jstack_reader *reader, struct dump_series *out);
