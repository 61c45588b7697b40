#include "formats/pprof/pprof.h"

#include "base/text.h"
#include "pprof.pb-c.h"

#include <libdeflate.h>

enum {
    USUAL_LEVEL = 6,
    MAPPING_ID = 1
};

struct writer {
    struct arena arena;
    struct interner index_by_text; /* Plus one. */
    VECTOR(char *) strings;
    struct buffer text;
    VECTOR(Pprof__Sample *) samples;
    VECTOR(Pprof__Location *) locations;
    VECTOR(Pprof__Function *) functions;
};

#define KEEP(writer, value) arena_copy(&(writer)->arena, &(value), sizeof(value))

/* Readers demand sound UTF-8, and print names as they are. */
static int64_t string_index(struct writer *writer, const char *text) {
    writer->text.length = 0;
    text_add_escaped(&writer->text, text);
    struct interned *entry = intern(&writer->index_by_text, &writer->arena, writer->text.data, writer->text.length);
    if (!entry->value) {
        VECTOR_PUSH(&writer->strings, entry->bytes);
        entry->value = (void *)writer->strings.count;
    }
    return (int64_t)(size_t)entry->value - 1;
}

static Pprof__Measure *measure(struct writer *writer, const char *name, const char *unit) {
    Pprof__Measure message = PPROF__MEASURE__INIT;
    message.name = string_index(writer, name);
    message.unit = string_index(writer, unit);
    return KEEP(writer, message);
}

static Pprof__Label *label(struct writer *writer, const char *key, const char *text) {
    Pprof__Label message = PPROF__LABEL__INIT;
    message.key = string_index(writer, key);
    message.text = string_index(writer, text);
    return KEEP(writer, message);
}

/* Ids count from 1. */
static void add_function(struct writer *writer, const struct profile_function *function) {
    const struct location *location = &function->first_line->location;
    const char *file = location->method ? location->method->source_file : location->library;
    Pprof__Function message = PPROF__FUNCTION__INIT;
    message.id = function->index + 1;
    message.name = string_index(writer, function->name);
    message.file = string_index(writer, file ? file : "");
    VECTOR_PUSH(&writer->functions, KEEP(writer, message));
}

static void add_location(struct writer *writer, const struct profile_line *line) {
    Pprof__Line place = PPROF__LINE__INIT;
    place.function_id = line->function->index + 1;
    place.number = MAX_OF(line->location.line, 0);
    Pprof__Line *places[] = {KEEP(writer, place)};
    Pprof__Location message = PPROF__LOCATION__INIT;
    message.id = line->location.index + 1;
    message.mapping_id = MAPPING_ID;
    message.n_lines = COUNT_OF(places);
    message.lines = KEEP(writer, places);
    VECTOR_PUSH(&writer->locations, KEEP(writer, message));
}

static void add_sample(struct writer *writer, const struct profile_row *row) {
    int64_t values[] = {(int64_t)row->samples, (int64_t)(row->seconds * 1e9)};
    const char *thread = row->stance.thread->name;
    Pprof__Label *labels[] = {label(writer, "thread", *thread ? thread : "(unnamed)"),
                              label(writer, "state", row->wait ? row->wait : "running")};
    Pprof__Sample message = PPROF__SAMPLE__INIT;
    message.n_values = COUNT_OF(values);
    message.values = KEEP(writer, values);
    message.n_labels = COUNT_OF(labels);
    message.labels = KEEP(writer, labels);
    for (const struct profile_call *call = row->leaf; call; call = call->caller)
        message.n_location_ids++;
    uint64_t *id = message.location_ids = arena_allocate(&writer->arena, message.n_location_ids, sizeof *id);
    for (const struct profile_call *call = row->leaf; call; call = call->caller)
        *id++ = call->line->location.index + 1;
    VECTOR_PUSH(&writer->samples, KEEP(writer, message));
}

static struct error *pack(const Pprof__Profile *message, struct buffer *out) {
    struct libdeflate_compressor *compressor = libdeflate_alloc_compressor(USUAL_LEVEL);
    if (!compressor)
        return error_new(ERROR_FAILED, "there is no memory left to compress the profile; use --collapsed");
    size_t size = pprof__profile__get_packed_size(message), start = out->length;
    uint8_t *bytes = memory_allocate(size, 1);
    pprof__profile__pack(message, bytes);
    size_t room = libdeflate_gzip_compress_bound(compressor, size);
    size_t packed = libdeflate_gzip_compress(compressor, bytes, size, buffer_extend(out, room), room);
    out->length = start + packed;
    libdeflate_free_compressor(compressor);
    free(bytes);
    return NULL;
}

struct error *pprof_write(const struct profile *profile, const char *comment, struct buffer *out) {
    struct writer writer = {0};
    string_index(&writer, ""); /* The format wants it first. */
    Pprof__Measure *measures[] = {measure(&writer, "samples", "count"),
                                  measure(&writer, profile->is_wall ? "wall" : "cpu", "nanoseconds")};
    int64_t comment_index = string_index(&writer, comment ? comment : "");
    VECTOR_EACH (function, &profile->functions)
        add_function(&writer, *function);
    VECTOR_EACH (line, &profile->lines)
        add_location(&writer, *line);
    VECTOR_EACH (row, &profile->rows) {
        if ((*row)->seconds > 0)
            add_sample(&writer, *row);
    }
    /* Without one that is complete, a reader would look for a binary to take names from. */
    Pprof__Mapping mapping = PPROF__MAPPING__INIT;
    mapping.id = MAPPING_ID;
    mapping.has_functions = mapping.has_files = mapping.has_lines = true;

    Pprof__Profile message = PPROF__PROFILE__INIT;
    message.n_measures = COUNT_OF(measures);
    message.measures = measures;
    message.n_samples = writer.samples.count;
    message.samples = writer.samples.items;
    message.n_mappings = 1;
    message.mappings = &(Pprof__Mapping *){&mapping};
    message.n_locations = writer.locations.count;
    message.locations = writer.locations.items;
    message.n_functions = writer.functions.count;
    message.functions = writer.functions.items;
    message.n_strings = writer.strings.count;
    message.strings = writer.strings.items;
    message.time_nanos = (int64_t)profile->jvm->time * 1000000000;
    message.duration_nanos = (int64_t)(profile->totals.seconds * 1e9);
    message.period_measure = measures[1];
    message.period = (int64_t)(1e9 / profile->rate);
    message.n_comments = comment != NULL;
    message.comments = &comment_index;
    struct error *error = pack(&message, out);

    VECTOR_FREE(&writer.strings);
    VECTOR_FREE(&writer.samples);
    VECTOR_FREE(&writer.locations);
    VECTOR_FREE(&writer.functions);
    buffer_free(&writer.text);
    interner_free(&writer.index_by_text);
    arena_free(&writer.arena);
    return error;
}
