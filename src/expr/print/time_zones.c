/* The JVM's default time zone, from the tables of sun.util.calendar.ZoneInfo. */
#include "base/cstring.h"
#include "expr/print/printer.h"

enum {
    /* A transition has its time above these bits, and the index of its offset in the lowest four. */
    TRANSITION_SHIFT = 12,
    OFFSET_MASK = 0xf,
    MOST_TRANSITIONS = 2000,
};

/* It is null until the program first needs it. */
static struct error *read_default_zone(struct expr_host *host, struct expr_value *out) {
    struct expr_class *class;
    const struct expr_member *field = NULL;
    bool is_initialized = false;
    TRY(ASK(host, find_class, "Ljava/util/TimeZone;", NULL, &class));
    if (class)
        TRY(ASK(host, is_initialized, class, &is_initialized));
    if (is_initialized)
        TRY(class_find_field(host, class, "defaultTimeZone", &field));
    return field ? ASK(host, read_fields, 0, &field, 1, out) : NULL;
}

static struct error *read_array(struct expr_host *host, struct expr_value array, char kind, struct expr_value **items,
                                int32_t *count) {
    *count = 0;
    if (array.kind == EXPR_OBJECT && array.object)
        TRY(ASK(host, array_length, array.object, count));
    *count = MIN_OF(MAX_OF(*count, 0), MOST_TRANSITIONS);
    *items = arena_allocate(&host->arena, *count, sizeof **items);
    return *count ? ASK(host, read_elements, array.object, kind, 0, *count, *items) : NULL;
}

struct error *read_default_zone_offset(struct expr_host *host, int64_t millis, int32_t *seconds) {
    struct expr_value zone = {0}, fields[MOST_NAMED_FIELDS], *transitions, *offsets;
    struct expr_class *class = NULL;
    *seconds = 0;
    TRY(read_default_zone(host, &zone));
    if (zone.kind == EXPR_OBJECT && zone.object)
        TRY(ASK(host, class_of, zone.object, &class));
    if (!class || !string_equals(class->signature, "Lsun/util/calendar/ZoneInfo;"))
        return NULL;
    int32_t count, offset_count, passed = 0;
    TRY(object_read(host, zone.object, class, "rawOffset transitions offsets simpleTimeZoneParams", fields));
    TRY(read_array(host, fields[1], 'J', &transitions, &count));
    TRY(read_array(host, fields[2], 'I', &offsets, &offset_count));
    while (passed < count && transitions[passed].integer >> TRANSITION_SHIFT <= millis)
        passed++;
    /* Past the table, which ends in 2037 or later, rules for summer time apply. */
    if (passed == count && fields[3].object)
        return NULL;
    int64_t index = passed ? transitions[passed - 1].integer & OFFSET_MASK : offset_count;
    *seconds = (int32_t)((index < offset_count ? offsets[index] : fields[0]).integer / 1000);
    return NULL;
}
