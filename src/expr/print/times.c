/* java.time as its toString() gives it, and Date as an instant. */
#include "base/cstring.h"
#include "expr/print/printer.h"

#include <inttypes.h>

enum {
    SECONDS_PER_DAY = 86400,
    NANOS_PER_SECOND = 1000000000,
    DEEPEST_PART = 8,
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
    int depth; /* As a part of others. */
};

static struct error *add_object(struct time_object time, struct expr_class *class);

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

static void add_span(const struct time_object *time, int64_t seconds, int64_t nanos) {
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
        return;
    buffer_printf(time->out, "%s%d", is_negative ? "-" : "", abs((int)(seconds % 60)));
    add_fraction(time->out, (int32_t)nanos);
    while (nanos && time->out->data[time->out->length - 1] == '0')
        time->out->length--;
    buffer_add_char(time->out, 'S');
}

static struct error *add_duration(const struct time_object *time) {
    add_span(time, time->fields[0].integer, number(time, 1));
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

static struct error *add_part(const struct time_object *time, int index) {
    struct expr_class *class = NULL;
    uint64_t part = time->fields[index].kind == EXPR_OBJECT ? time->fields[index].object : 0;
    if (part)
        TRY(ASK(time->host, class_of, part, &class));
    if (!class)
        return error_new(ERROR_FAILED, "it is not constructed yet");
    size_t start = time->out->length;
    /* A damaged object may contain itself, and a clock may be built on one of the program's own. */
    if (time->depth < DEEPEST_PART)
        TRY(add_object((struct time_object){time->host, part, .out = time->out, .depth = time->depth + 1}, class));
    if (time->out->length == start)
        expr_add_type_name(time->out, class->signature, false);
    return NULL;
}

static struct error *add_date_and_time(const struct time_object *time) {
    struct error *error = add_part(time, 0);
    buffer_add_char(time->out, 'T');
    return error_first(error, add_part(time, 1));
}

static struct error *add_with_offset(const struct time_object *time) {
    struct error *error = add_part(time, 0);
    error = error_first(error, add_part(time, 1));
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

/* Its class, and its one or two parts. */
static struct error *add_clock(const struct time_object *time) {
    struct expr_class *class;
    TRY(ASK(time->host, class_of, time->handle, &class));
    const char *name = strchr(class->signature, '$') + 1;
    buffer_printf(time->out, "%.*s[", (int)strlen(name) - 1, name);
    struct error *error = add_part(time, 0);
    int64_t tick = time->fields[1].integer;
    buffer_add_string(time->out, time->fields[1].kind ? "," : "");
    if (time->fields[1].kind == EXPR_OBJECT)
        error = error_first(error, add_part(time, 1));
    else if (time->fields[1].kind)
        add_span(time, tick / NANOS_PER_SECOND, tick % NANOS_PER_SECOND);
    buffer_add_char(time->out, ']');
    return error;
}

/* For a calendar that has the months and days of the ISO date in the first field. */
static struct error *read_iso_date(const struct time_object *time, struct expr_value *date) {
    return time->fields[0].object ? object_read(time->host, time->fields[0].object, NULL, "year month day", date)
                                  : error_new(ERROR_FAILED, "it is not constructed yet");
}

static void add_date_in_era(struct buffer *out, const char *era, int64_t year, const struct expr_value *date) {
    buffer_printf(out, " %s %" PRId64 "-%02d-%02d", era, year, (int)date[1].integer, (int)date[2].integer);
}

static struct error *add_shifted_date(const struct time_object *time, const char *calendar, int shift, const char *era,
                                      const char *era_before) {
    struct expr_value date[3] = {0};
    TRY(read_iso_date(time, date));
    int64_t year = date[0].integer + shift;
    buffer_add_string(time->out, calendar);
    add_date_in_era(time->out, year > 0 ? era : era_before, year > 0 ? year : 1 - year, date);
    return NULL;
}

static struct error *add_minguo_date(const struct time_object *time) {
    return add_shifted_date(time, "Minguo", -1911, "ROC", "BEFORE_ROC");
}

static struct error *add_thai_date(const struct time_object *time) {
    return add_shifted_date(time, "ThaiBuddhist", 543, "BE", "BEFORE_BE");
}

static struct error *add_japanese_date(const struct time_object *time) {
    static const char *const eras[] = {"Meiji", "Taisho", "Showa", "Heisei", "Reiwa"}; /* Their values start at -1. */
    struct expr_value date[3] = {0}, era = {0};
    TRY(read_iso_date(time, date));
    if (time->fields[1].object)
        TRY(object_read(time->host, time->fields[1].object, NULL, "eraValue", &era));
    if (!era.kind || era.integer < -1 || era.integer + 1 >= (int64_t)COUNT_OF(eras))
        return NULL;
    buffer_add_string(time->out, "Japanese");
    add_date_in_era(time->out, eras[era.integer + 1], number(time, 2), date);
    return NULL;
}

static struct error *add_hijrah_date(const struct time_object *time) {
    if (!time->fields[3].object)
        return NULL;
    TRY(add_string_field(time->host, time->fields[3].object, "typeId", time->out));
    add_date_in_era(time->out, "AH", number(time, 0), time->fields);
    return NULL;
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
    {"time/Clock$SystemClock;", "zone", add_clock},
    {"time/Clock$FixedClock;", "instant zone", add_clock},
    {"time/Clock$OffsetClock;", "baseClock offset", add_clock},
    {"time/Clock$TickClock;", "baseClock tickNanos", add_clock},
    {"time/chrono/MinguoDate;", "isoDate", add_minguo_date},
    {"time/chrono/ThaiBuddhistDate;", "isoDate", add_thai_date},
    {"time/chrono/JapaneseDate;", "isoDate era yearOfEra", add_japanese_date},
    {"time/chrono/HijrahDate;", "prolepticYear monthOfYear dayOfMonth chrono", add_hijrah_date},
    {"time/chrono/ChronoLocalDateTimeImpl;", "date time", add_date_and_time},
    {"time/chrono/ChronoZonedDateTimeImpl;", "dateTime offset zone", add_with_offset},
    {"util/Date;", "fastTime cdate", add_legacy_date},
    {"sql/Date;", "fastTime cdate", add_legacy_date},
    {"sql/Time;", "fastTime cdate", add_legacy_date},
    {"sql/Timestamp;", "fastTime cdate nanos", add_legacy_date},
};

static struct error *add_object(struct time_object time, struct expr_class *class) {
    for (size_t i = 0; i < COUNT_OF(time_classes) && string_starts_with(class->signature, "Ljava/"); i++) {
        if (!string_equals(class->signature + strlen("Ljava/"), time_classes[i].class))
            continue;
        TRY(object_read(time.host, time.handle, class, time_classes[i].fields, time.fields));
        return time_classes[i].add(&time);
    }
    return NULL;
}

struct error *add_time_text(struct expr_host *host, uint64_t object, struct expr_class *class, struct buffer *out) {
    return add_object((struct time_object){host, object, .out = out}, class);
}
