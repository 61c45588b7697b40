/* java.time as its toString() gives it, and Date as an instant. */
#include "base/cstring.h"
#include "expr/print/printer.h"

#include <inttypes.h>

enum {
    SECONDS_PER_DAY = 86400,
    NANOS_PER_SECOND = 1000000000,
};

static int64_t floor_divide(int64_t number, int64_t divisor) {
    return number / divisor - (number % divisor < 0);
}

static int64_t floor_remainder(int64_t number, int64_t divisor) {
    return number % divisor + (number % divisor < 0 ? divisor : 0);
}

static void add_year_and_month(struct buffer *out, int32_t year, int32_t month, bool marks_long_year) {
    buffer_printf(out, year < 0 ? "%05d-%02d" : year > 9999 && marks_long_year ? "+%d-%02d" : "%04d-%02d", year, month);
}

static void add_fraction(struct buffer *out, int32_t nanos) {
    int digits = 9;
    for (; nanos && nanos % 1000 == 0; nanos /= 1000)
        digits -= 3;
    if (nanos)
        buffer_printf(out, ".%0*d", digits, nanos);
}

/* It counts in cycles of 400 years that start in March, so that a leap day comes last. */
static void add_instant(struct buffer *out, int64_t seconds, int32_t nanos, int32_t offset) {
    seconds += offset;
    int64_t days = floor_divide(seconds, SECONDS_PER_DAY) + 719468, day = floor_remainder(days, 146097);
    int64_t year = (day - day / 1460 + day / 36524 - day / 146096) / 365;
    day -= 365 * year + year / 4 - year / 100;
    int month = (int)(5 * day + 2) / 153, time = (int)floor_remainder(seconds, SECONDS_PER_DAY);
    add_year_and_month(out, (int32_t)(floor_divide(days, 146097) * 400 + year + (month >= 10)), (month + 2) % 12 + 1,
                       true);
    buffer_printf(out, "-%02dT%02d:%02d:%02d", (int)day - (153 * month + 2) / 5 + 1, time / 3600, time / 60 % 60,
                  time % 60);
    add_fraction(out, nanos);
    if (offset)
        buffer_printf(out, "%c%02d:%02d", offset < 0 ? '-' : '+', abs(offset) / 3600, abs(offset) / 60 % 60);
    else
        buffer_add_char(out, 'Z');
    if (offset % 60)
        buffer_printf(out, ":%02d", abs(offset) % 60);
}

struct time_object {
    struct expr_host *host;
    uint64_t handle;
    struct expr_value fields[MOST_NAMED_FIELDS]; /* Those that its row names. */
    struct buffer *out;
};

static int32_t number(const struct time_object *time, int index) {
    return (int32_t)time->fields[index].integer;
}

static struct error *add_date(const struct time_object *time) {
    add_year_and_month(time->out, number(time, 0), number(time, 1), true);
    buffer_printf(time->out, "-%02d", number(time, 2));
    return NULL;
}

static struct error *add_time_of_day(const struct time_object *time) {
    buffer_printf(time->out, "%02d:%02d", number(time, 0), number(time, 1));
    if (number(time, 2) || number(time, 3))
        buffer_printf(time->out, ":%02d", number(time, 2));
    add_fraction(time->out, number(time, 3));
    return NULL;
}

static struct error *add_epoch_time(const struct time_object *time) {
    add_instant(time->out, time->fields[0].integer, number(time, 1), 0);
    return NULL;
}

static struct error *add_duration(const struct time_object *time) {
    int64_t seconds = time->fields[0].integer, nanos = number(time, 1);
    bool is_negative = seconds < 0;
    if (is_negative && nanos) {
        seconds++;
        nanos = NANOS_PER_SECOND - nanos;
    }
    buffer_add_string(time->out, "PT");
    if (seconds / 3600)
        buffer_printf(time->out, "%" PRId64 "H", seconds / 3600);
    if (seconds / 60 % 60)
        buffer_printf(time->out, "%dM", (int)(seconds / 60 % 60));
    if (seconds && seconds % 60 == 0 && !nanos)
        return NULL;
    buffer_printf(time->out, "%s%d", is_negative ? "-" : "", abs((int)(seconds % 60)));
    add_fraction(time->out, (int32_t)nanos);
    while (nanos && time->out->data[time->out->length - 1] == '0')
        time->out->length--;
    buffer_add_char(time->out, 'S');
    return NULL;
}

static struct error *add_period(const struct time_object *time) {
    buffer_add_char(time->out, 'P');
    for (int i = 0; i < 3; i++)
        if (number(time, i) || (i == 2 && !number(time, 0) && !number(time, 1)))
            buffer_printf(time->out, "%d%c", number(time, i), "YMD"[i]);
    return NULL;
}

static struct error *add_year(const struct time_object *time) {
    buffer_add_decimal(time->out, number(time, 0));
    return NULL;
}

static struct error *add_month(const struct time_object *time) {
    add_year_and_month(time->out, number(time, 0), number(time, 1), false);
    return NULL;
}

static struct error *add_day(const struct time_object *time) {
    buffer_printf(time->out, "--%02d-%02d", number(time, 0), number(time, 1));
    return NULL;
}

static struct error *add_zone(const struct time_object *time) {
    return add_string_field(time->host, time->handle, "id", time->out);
}

static struct error *add_part(const struct time_object *time, int index, const char *signature) {
    struct expr_class *class = NULL;
    uint64_t part = time->fields[index].kind == EXPR_OBJECT ? time->fields[index].object : 0;
    if (part)
        TRY(ASK(time->host, class_of, part, &class));
    /* So that a damaged object cannot contain itself. */
    if (!class || !string_starts_with(class->signature, signature))
        return error_new(ERROR_FAILED, "it is not constructed yet");
    return add_time_text(time->host, part, class, time->out);
}

static struct error *add_date_and_time(const struct time_object *time) {
    struct error *error = add_part(time, 0, "Ljava/time/LocalDate;");
    buffer_add_char(time->out, 'T');
    return error_first(error, add_part(time, 1, "Ljava/time/LocalTime;"));
}

static struct error *add_with_offset(const struct time_object *time) {
    struct error *error = add_part(time, 0, "Ljava/time/Local");
    error = error_first(error, add_part(time, 1, "Ljava/time/ZoneOffset;"));
    if (!time->fields[2].kind)
        return error;
    struct buffer zone = {0};
    error = error_first(error, add_string_field(time->host, time->fields[2].object, "id", &zone));
    /* A zone that is only an offset is not repeated. */
    if (!string_equals(buffer_string(&zone), "Z") && !strchr("+-", *buffer_string(&zone)))
        buffer_printf(time->out, "[%s]", buffer_string(&zone));
    buffer_free(&zone);
    return error;
}

/* In the JVM's time zone, since in UTC a date at midnight would be on another day. */
static struct error *add_legacy_date(const struct time_object *time) {
    struct expr_value is_settled = integer_value('Z', true);
    struct expr_class *class;
    /* After a deprecated setter, only its calendar knows the time. */
    if (time->fields[1].object)
        TRY(object_read(time->host, time->fields[1].object, NULL, "normalized", &is_settled));
    TRY(ASK(time->host, class_of, time->handle, &class));
    if (!is_settled.integer)
        return NULL;
    int64_t millis = time->fields[0].integer;
    int32_t offset;
    TRY(read_default_zone_offset(time->host, millis, &offset));
    expr_add_type_name(time->out, class->signature, false);
    buffer_add_char(time->out, '[');
    add_instant(time->out, floor_divide(millis, 1000),
                time->fields[2].kind ? number(time, 2) : (int32_t)floor_remainder(millis, 1000) * 1000000, offset);
    buffer_add_char(time->out, ']');
    return NULL;
}

static const struct {
    const char *class; /* Under java/. */
    const char *fields;
    struct error *(*add)(const struct time_object *time);
} time_classes[] = {
    {"time/LocalDate;", "year month day", add_date},
    {"time/LocalTime;", "hour minute second nano", add_time_of_day},
    {"time/LocalDateTime;", "date time", add_date_and_time},
    {"time/OffsetTime;", "time offset", add_with_offset},
    {"time/OffsetDateTime;", "dateTime offset", add_with_offset},
    {"time/ZonedDateTime;", "dateTime offset zone", add_with_offset},
    {"time/Instant;", "seconds nanos", add_epoch_time},
    {"time/Duration;", "seconds nanos", add_duration},
    {"time/Period;", "years months days", add_period},
    {"time/Year;", "year", add_year},
    {"time/YearMonth;", "year month", add_month},
    {"time/MonthDay;", "month day", add_day},
    {"time/ZoneOffset;", "", add_zone},
    {"time/ZoneRegion;", "", add_zone},
    {"util/Date;", "fastTime cdate", add_legacy_date},
    {"sql/Date;", "fastTime cdate", add_legacy_date},
    {"sql/Time;", "fastTime cdate", add_legacy_date},
    {"sql/Timestamp;", "fastTime cdate nanos", add_legacy_date},
};

struct error *add_time_text(struct expr_host *host, uint64_t object, struct expr_class *class, struct buffer *out) {
    for (size_t i = 0; i < COUNT_OF(time_classes) && string_starts_with(class->signature, "Ljava/"); i++) {
        if (!string_equals(class->signature + strlen("Ljava/"), time_classes[i].class))
            continue;
        struct time_object time = {.host = host, .handle = object, .out = out};
        TRY(object_read(host, object, class, time_classes[i].fields, time.fields));
        return time_classes[i].add(&time);
    }
    return NULL;
}
