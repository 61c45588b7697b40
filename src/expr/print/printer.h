/*
 * What the parts of the printer share. For this folder alone. While the host defers, a value is printed several times,
 * so printing must change nothing but the printer.
 */
#pragma once

#include "expr/print/print.h"
#include "expr/types/classes.h"

/* Text is first made with these in it, which escaping keeps out of everything else, and then laid out. */
enum {
    MARK_OPEN = 1,
    MARK_OPEN_LIST, /* Its items may share lines. */
    MARK_NEXT,
    MARK_CLOSE,
};

enum {
    DEEPEST_PRINT = 24
};

struct printer {
    struct expr_host *host;
    struct expr_limits limits;
    struct buffer text;
    uint64_t path[DEEPEST_PRINT]; /* The objects being printed, to find cycles. */
    int nesting;
    bool has_failed;
    bool has_elements[DEEPEST_PRINT + 1]; /* By nesting: the object there is an array or a collection. */
    size_t provisional;                   /* Bytes that stand in for deferred values, which may turn out shorter. */
};

static inline bool printer_is_full(const struct printer *printer) {
    return printer->text.length - printer->provisional >= (size_t)printer->limits.length;
}

struct printed_object {
    uint64_t handle;
    struct expr_class *class;
    int depth; /* How many levels of contents may still be shown. */
};

void print_value(struct printer *printer, struct expr_value value, int depth);
/* Takes the error, which may be NULL. */
void print_failure(struct printer *printer, struct error *error);
void print_type(struct printer *printer, const char *signature);
/* @0x7ff0c8, and Account@0x7ff0c8. */
void print_number_of(struct printer *printer, uint64_t object);
void print_identity(struct printer *printer, const struct printed_object *object);
/* Cuts it at the limit, and returns whether it did. */
bool print_quoted(struct printer *printer, const char *text, char quote);
/* The " (length 5000)" after a string that was cut. */
void print_length(struct printer *printer, int64_t length);

/* print_contents.c */
struct error *print_contents(struct printer *printer, const struct printed_object *object);
/* The fields that are declared below the classes whose signatures start with `base`. */
struct error *print_added_fields(struct printer *printer, const struct printed_object *object, const char *base);

/* print_known.c: classes that print as one value. Leaves `is_known` alone for any other. */
struct error *print_if_known(struct printer *printer, const struct printed_object *object, bool *is_known);
/* times.c and addresses.c. Each gives the text of toString(), or none for an object that it does not know. */
struct error *add_time_text(struct expr_host *host, uint64_t object, struct expr_class *class, struct buffer *out);
struct error *add_address_text(struct expr_host *host, uint64_t object, struct expr_class *class, struct buffer *out);
/* time_zones.c: what the JVM's default zone adds to UTC at that time. 0 if its fields do not tell. */
struct error *read_default_zone_offset(struct expr_host *host, int64_t millis, int32_t *seconds);
/* Appends the string that a field holds. */
struct error *add_string_field(struct expr_host *host, uint64_t object, const char *name, struct buffer *out);
/* print_numbers.c */
struct error *print_big_integer(struct printer *printer, const struct printed_object *object);
struct error *print_big_decimal(struct printer *printer, const struct printed_object *object);
/* print_lines.c */
void lay_out(const char *marked, int width, struct buffer *out);

/*
 * Runs `pass` until it succeeds or the host has no more to fetch: see await_deferred(). Returns what the last run did,
 * or true if the limit of round trips ended it.
 */
bool run_passes(struct expr_host *host, int round_trips, bool (*pass)(void *context), void *context);
/* One pass of expr_print(). */
bool print_once(struct expr_host *host, struct expr_value value, struct expr_limits limits, struct buffer *out);
