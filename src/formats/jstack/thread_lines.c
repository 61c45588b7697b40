/* The lines of one thread. */
#include "formats/jstack/reader.h"

static uint64_t number_after(const char *text, const char *key, int base) {
    const char *value = text_after_any(text, key);
    return value ? strtoull(value, NULL, base) : 0;
}

/* A JVM writes the decimal mark of its locale. Negative if the key is not there. */
static double real_after(const char *text, const char *key) {
    const char *value = text_after_any(text, key);
    if (!value)
        return -1;
    char *end;
    double real = (double)strtoull(value, &end, 10), scale = 1;
    for (const char *digit = *end == '.' || *end == ',' ? end + 1 : end; *digit >= '0' && *digit <= '9'; digit++) {
        scale /= 10;
        real += (*digit - '0') * scale;
    }
    return real;
}

static void read_activity(struct draft *draft, const char *text) {
    /* By HotSpot's ThreadState. The status counts only for a thread without a line for it. */
    static const struct {
        const char *words;
        uint8_t os_state;
        enum thread_status status;
    } activities[] = {{"initialized", 1, STATUS_NEW},       {"runnable", 2, STATUS_RUNNABLE},
                      {"monitor entry", 3, STATUS_BLOCKED}, {"on condition", 4, STATUS_PARKED},
                      {"in Object.wai", 5, STATUS_IN_WAIT}, {"at breakpoint", 6, STATUS_RUNNABLE},
                      {"sleeping", 7, STATUS_SLEEPING},     {"zombie", 8, STATUS_TERMINATED}};
    draft->thread.os_state = UINT8_MAX;
    for (size_t i = 0; i < COUNT_OF(activities); i++) {
        if (!strstr(text, activities[i].words))
            continue;
        draft->thread.os_state = activities[i].os_state;
        draft->thread.status = activities[i].status;
    }
}

void thread_read_heading(struct draft *draft, const char *name_end) {
    struct java_thread *thread = &draft->thread;
    const char *os_priority = text_after_any(name_end, " os_prio=");
    thread->id = (int64_t)(number_after(name_end, " #", 10) & INT64_MAX);
    thread->is_daemon = strstr(name_end, " daemon ");
    thread->priority = (uint8_t)number_after(name_end, " prio=", 10);
    thread->native_id = (pid_t)((number_after(name_end, " nid=", 0) ?: number_after(name_end, " [", 10)) & INT32_MAX);
    thread->kind = strstr(name_end, " virtual ") ? THREAD_VIRTUAL : THREAD_PLATFORM;
    *(thread->kind == THREAD_VIRTUAL ? &thread->object : &thread->address) = number_after(name_end, " tid=", 16);
    thread->last_java_sp = number_after(name_end, "[0x", 16);
    draft->has_stack_pointer = strstr(name_end, "[0x");
    draft->accounting = (struct thread_accounting){.cpu_seconds = real_after(name_end, " cpu=") / 1e3,
                                                   .age_seconds = real_after(name_end, " elapsed="),
                                                   .os_priority = os_priority ? (int)strtol(os_priority, NULL, 10) : 0,
                                                   .has_os_priority = os_priority && *os_priority != 'u'};
    read_activity(draft, name_end);
    /* `jloupe stack` calls a thread without a name by its id. */
    if (*thread->name == '#' && string_is_number(thread->name + 1) && strtoll(thread->name + 1, NULL, 10) == thread->id)
        thread->name = "";
}

/* Such as "<0x7f0> (a java.lang.Class for a.B)" or "<a.B@1f2e3d>, owner #23". */
static void read_object(struct jstack_reader *reader, struct lock *lock, const char *text) {
    const char *open = strchr(text, '<'), *close = open ? strchr(open, '>') : NULL;
    if (!close)
        return;
    const char *name = text_after_any(close, "(a ");
    if (!name) {
        lock_set_identity(reader, lock, open + 1, close - open - 1);
        if (lock->kind == LOCK_PARKING)
            reader->draft->blocker_owner_id = (int64_t)(number_after(close, "owner #", 10) & INT64_MAX);
        return;
    }
    const char *mirrored = text_after(name, "java.lang.Class for ");
    lock->object = strtoull(open + 1, NULL, 16);
    lock->klass = reader_class(reader, name, strcspn(name, " )"));
    lock->mirrored = mirrored ? reader_class(reader, mirrored, strcspn(mirrored, " )")) : NULL;
}

static bool read_lock(struct jstack_reader *reader, const char *line) {
    static const struct {
        const char *words;
        enum lock_kind kind;
    } verbs[] = {{"locked", LOCK_HELD},
                 {"eliminated", LOCK_ELIMINATED},
                 {"lock is eliminated", LOCK_ELIMINATED},
                 {"waiting to lock", LOCK_ENTERING},
                 {"waiting on the Class initialization monitor for ", LOCK_CLASS_INITIALIZATION},
                 {"waiting on", LOCK_WAITING},
                 {"waiting to re-lock", LOCK_REENTERING},
                 {"parking to wait for", LOCK_PARKING},
                 {"<0x", LOCK_OWNED_SYNCHRONIZER}};
    for (size_t i = 0; i < COUNT_OF(verbs); i++) {
        const char *rest = text_after(line, verbs[i].words);
        if (!rest)
            continue;
        struct lock *lock = thread_add_lock(reader, verbs[i].kind);
        if (lock->kind == LOCK_CLASS_INITIALIZATION)
            lock->klass = reader_class(reader, rest, strlen(rest));
        else
            read_object(reader, lock, line);
        /* JDK 8 forgets the line break after an eliminated lock. */
        const char *next = lock->kind == LOCK_ELIMINATED ? text_after_any(rest, ")") : NULL;
        next = next ? text_after(next + strspn(next, " \t"), "at ") : NULL;
        return !next || thread_add_frame(reader, next);
    }
    return string_equals(line, "None");
}

static int64_t last_id(const char *line) {
    const char *mark = strrchr(line, '#');
    return mark ? (int64_t)(strtoull(mark + 1, NULL, 10) & INT64_MAX) : 0;
}

/* Newer JDKs put a mounted thread's frames below its carrier's. */
static void begin_mounted(struct jstack_reader *reader, const char *line) {
    struct java_thread carrier = reader->draft->thread;
    reader->draft->partner_id = last_id(line);
    struct draft *draft = thread_begin(reader, "", 0);
    draft->thread.id = last_id(line);
    draft->thread.kind = THREAD_VIRTUAL;
    draft->thread.status = STATUS_RUNNABLE; /* Unless its frames or locks show a wait. */
    draft->thread.native_id = carrier.native_id;
    draft->partner_id = carrier.id;
}

/* Lines of `jloupe stack --mixed` and `--locals`, and those of a compiler's thread. */
static bool says_nothing_more(const char *line) {
    static const char *const starts[] = {
        "native ", "stub ", "slot ", "(no locals", "Compiling:", "No compile task", "Virtual thread, unmounted"};
    for (size_t i = 0; i < COUNT_OF(starts); i++) {
        if (string_starts_with(line, starts[i]))
            return true;
    }
    return string_starts_with(line + strcspn(line, " "), " = ");
}

bool thread_read_line(struct jstack_reader *reader, const char *line) {
    struct draft *draft = reader->draft;
    const char *rest;
    if ((rest = text_after(line, "at ")))
        return thread_add_frame(reader, rest);
    if ((rest = text_after(line, "- ")))
        return read_lock(reader, rest);
    if ((rest = text_after(line, "java.lang.Thread.State: ")))
        thread_set_state(draft, rest);
    else if (string_starts_with(line, "Locked ownable synchronizers:"))
        reader->dated.dump.lacks_lock_owners = false;
    else if (string_starts_with(line, "Carrying virtual thread") || string_starts_with(line, "Virtual thread, mounted"))
        draft->partner_id = last_id(line);
    else if (string_starts_with(line, "Mounted virtual thread"))
        begin_mounted(reader, line);
    else if ((rest = text_after(line, "(incomplete: ")))
        draft->thread.problem = reader_keep(reader, rest, strlen(rest) - string_ends_with(rest, ")"));
    else if (string_starts_with(line, "(approximate:") && reader->frames.count)
        VECTOR_LAST(&reader->frames)->is_approximate = true;
    else
        return says_nothing_more(line);
    return true;
}
