/* The JVM's default time zone, from the tables of sun.util.calendar.ZoneInfo. */
#include "base/cstring.h"
#include "expr/print/printer.h"

enum {
    /* A transition has its time above these bits, and the index of its offset in the lowest four. */
    TRANSITION_SHIFT = 12,
    OFFSET_MASK = 0xf,
    MOST_TRANSITIONS = 2000,
    MILLIS_PER_DAY = 86400000,
    FIELDS_OF_A_RULE = 5, /* The last is left out if both rules go by the wall clock. */
    MODE_WALL = 0,
    MODE_UTC = 2,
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

/* Since 1970, for a year after 0. Months count from 0, and 12 is the next January. */
static int64_t first_day_of(int64_t year, int64_t month) {
    year -= month < 2;
    return 365 * year + year / 4 - year / 100 + year / 400 + (153 * ((month + 10) % 12) + 2) / 5 - 719468;
}

/* To that day of the week, of which Sunday is 1. */
static int64_t days_until(int64_t day, int64_t weekday) {
    return ((weekday - 5 - day) % 7 + 7) % 7;
}

/* A rule has a month, a day, a day of the week and a time, as the constructor of SimpleTimeZone takes them. */
static int64_t local_time_of(const struct expr_value *rule, int64_t year) {
    int64_t first = first_day_of(year, rule[0].integer), number = rule[1].integer, weekday = rule[2].integer;
    int64_t earliest = !weekday || (weekday < 0 && number > 0) ? first + number - 1
                       : weekday < 0                           ? first - number - 7
                       : number > 0                            ? first + 7 * (number - 1)
                                                               : first_day_of(year, rule[0].integer + 1) + 7 * number;
    return (earliest + (weekday ? days_until(earliest, llabs(weekday)) : 0)) * MILLIS_PER_DAY + rule[3].integer;
}

/* Past the table, a rule for the start of summer time and one for its end apply. */
static struct error *read_offset_by_rules(struct expr_host *host, uint64_t zone, int64_t millis, int32_t *seconds) {
    struct expr_value fields[MOST_NAMED_FIELDS], *rules;
    int32_t count;
    TRY(object_read(host, zone, NULL, "rawOffset dstSavings simpleTimeZoneParams", fields));
    TRY(read_array(host, fields[2], 'I', &rules, &count));
    int32_t size = count / 2;
    if (size != FIELDS_OF_A_RULE && size != FIELDS_OF_A_RULE - 1)
        return NULL;
    /* The calendar repeats after 400 years, so this keeps the numbers small. */
    millis %= 146097LL * MILLIS_PER_DAY;
    int64_t near = 1970 + millis / MILLIS_PER_DAY * 400 / 146097, latest = INT64_MIN;
    for (int64_t year = near - 2; year <= near + 1; year++) {
        for (int is_end = 0; is_end < 2; is_end++) {
            const struct expr_value *rule = rules + is_end * size;
            int64_t mode = size == FIELDS_OF_A_RULE ? rule[size - 1].integer : MODE_WALL;
            int64_t change = local_time_of(rule, year) - (mode == MODE_UTC ? 0 : fields[0].integer) -
                             (mode == MODE_WALL && is_end ? fields[1].integer : 0);
            if (change > millis || change < latest)
                continue;
            latest = change;
            *seconds = (int32_t)((fields[0].integer + (is_end ? 0 : fields[1].integer)) / 1000);
        }
    }
    return NULL;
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
    if (passed == count && fields[3].object)
        return read_offset_by_rules(host, zone.object, millis, seconds);
    int64_t index = passed ? transitions[passed - 1].integer & OFFSET_MASK : offset_count;
    *seconds = (int32_t)((index < offset_count ? offsets[index] : fields[0]).integer / 1000);
    return NULL;
}
