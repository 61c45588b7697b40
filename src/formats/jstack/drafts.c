/* Putting the model together from the pieces that a parser finds. */
#include "formats/jstack/reader.h"

#include <ctype.h>

const char *reader_keep(struct jstack_reader *reader, const char *text, size_t length) {
    return intern(&reader->texts, reader->arena, text, length)->bytes;
}

struct klass *reader_class(struct jstack_reader *reader, const char *name, size_t length) {
    struct interned *known = intern(&reader->classes, reader->arena, name, length);
    if (!known->value)
        known->value = arena_copy(reader->arena, &(struct klass){.name = known->bytes}, sizeof(struct klass));
    return known->value;
}

/* Such as "java.base@21". */
static void set_module(struct jstack_reader *reader, struct klass *klass, const char *text, const char *end) {
    const char *at = memchr(text, '@', end - text);
    if (text == end)
        return;
    klass->module = reader_keep(reader, text, (at ?: end) - text);
    klass->module_version = at ? reader_keep(reader, at + 1, end - at - 1) : NULL;
}

/* A loader and a module may come first, each with a slash. That of a hidden class has a number after it. */
static struct klass *read_holder(struct jstack_reader *reader, const char *text, const char *end) {
    const char *name = text, *module = text;
    for (const char *next = text; next < end; next++) {
        if (*next == '/' && !isdigit((unsigned char)next[1])) {
            module = name;
            name = next + 1;
        }
    }
    struct klass *klass = reader_class(reader, name, end - name);
    if (name > text)
        set_module(reader, klass, module, name - 1);
    return klass;
}

/* Overloads are one method, since a frame has no signature. */
static const struct method *intern_method(struct jstack_reader *reader, struct method method) {
    uintptr_t key[] = {(uintptr_t)method.holder, (uintptr_t)method.name, (uintptr_t)method.source_file, method.access};
    struct interned *known = intern(&reader->methods, reader->arena, key, sizeof key);
    if (!known->value)
        known->value = arena_copy(reader->arena, &method, sizeof method);
    return known->value;
}

static struct location *parse_frame(struct jstack_reader *reader, const char *text, const char *open, const char *dot) {
    const char *source = open + 1, *end = source + strlen(source) - 1;
    struct method method = {.holder = read_holder(reader, text, dot),
                            .name = reader_keep(reader, dot + 1, open - dot - 1),
                            .signature = ""};
    const char *slash = strchr(source, '/'), *colon = strrchr(source, ':');
    if (slash && memchr(source, '.', slash - source)) {
        set_module(reader, method.holder, source, slash);
        source = slash + 1;
    }
    struct location *location = ARENA_NEW(reader->arena, struct location);
    *location = (struct location){.kind = LOCATION_JAVA, .index = reader->location_count++, .bci = -1, .line = -1};
    if (colon && colon > source && isdigit((unsigned char)colon[1])) {
        location->line = (int)MIN_OF(strtoul(colon + 1, NULL, 10), INT32_MAX);
        end = colon;
    }
    if (string_starts_with(source, "Native Method"))
        method.access = ACC_NATIVE;
    else if (!string_starts_with(source, "Unknown Source"))
        method.source_file = reader_keep(reader, source, end - source);
    location->method = intern_method(reader, method);
    return location;
}

bool thread_add_frame(struct jstack_reader *reader, const char *text) {
    size_t length = strlen(text);
    const char *open = length && text[length - 1] == ')' ? memrchr(text, '(', length) : NULL;
    const char *dot = open ? memrchr(text, '.', open - text) : NULL;
    /* Only the names of methods have spaces, in other languages. */
    if (!dot || dot == text || memchr(text, ' ', dot - text))
        return false;
    struct interned *known = intern(&reader->locations, reader->arena, text, length);
    known->value = known->value ?: parse_frame(reader, text, open, dot);
    VECTOR_PUSH(&reader->frames, {.location = known->value, .mode = MODE_UNKNOWN});
    return true;
}

bool thread_seems_whole(const struct jstack_reader *reader) {
    const char *name = reader->frames.count ? VECTOR_LAST(&reader->frames)->location->method->name : "";
    return string_equals(name, "run") || string_equals(name, "main") || string_starts_with(name, "enter") ||
           string_starts_with(name, "dumpThreads");
}

struct lock *thread_add_lock(struct jstack_reader *reader, enum lock_kind kind) {
    uint32_t frame = kind == LOCK_OWNED_SYNCHRONIZER ? UINT32_MAX : MAX_OF(reader->frames.count, 1) - 1;
    VECTOR_PUSH(&reader->locks, {.kind = kind, .frame = frame});
    return VECTOR_LAST(&reader->locks);
}

void lock_set_identity(struct jstack_reader *reader, struct lock *lock, const char *text, size_t length) {
    const char *at = memrchr(text, '@', length);
    if (!at)
        return;
    lock->klass = reader_class(reader, text, at - text);
    lock->object = strtoull(at + 1, NULL, 16);
}

void thread_set_state(struct draft *draft, const char *text) {
    static const struct {
        const char *words;
        enum thread_status status;
    } states[] = {
        {"RUNNABLE", STATUS_RUNNABLE},
        {"BLOCKED", STATUS_BLOCKED},
        {"WAITING (parking", STATUS_PARKED},
        {"WAITING (on object", STATUS_IN_WAIT},
        {"WAITING", STATUS_CARRYING}, /* Until the frames tell more. */
        {"TIMED_WAITING (parking", STATUS_PARKED_TIMED},
        {"TIMED_WAITING (on object", STATUS_IN_TIMED_WAIT},
        {"TIMED_WAITING", STATUS_SLEEPING}, /* Likewise. */
        {"NEW", STATUS_NEW},
        {"TERMINATED", STATUS_TERMINATED},
        {"UNKNOWN", STATUS_UNKNOWN},
    };
    for (size_t i = 0; i < COUNT_OF(states); i++) {
        if (string_starts_with(text, states[i].words)) {
            draft->thread.status = states[i].status;
            draft->has_state = true;
            return;
        }
    }
}

struct draft *thread_begin(struct jstack_reader *reader, const char *name, size_t length) {
    thread_end(reader);
    VECTOR_PUSH(&reader->drafts, {.thread = {.name = reader_keep(reader, name, length), .status = STATUS_UNKNOWN},
                                  .accounting = {.cpu_seconds = -1, .age_seconds = -1}});
    reader->thread_count++;
    return reader->draft = VECTOR_LAST(&reader->drafts);
}

static const struct stack *intern_stack(struct jstack_reader *reader) {
    size_t count = reader->frames.count, size = count * sizeof *reader->frames.items;
    const void *frames = count ? (const void *)reader->frames.items : "";
    struct interned *known = intern(&reader->stacks, reader->arena, frames, size);
    if (!known->value)
        known->value = arena_copy(reader->arena, &(struct stack){count, (const struct stack_frame *)known->bytes},
                                  sizeof(struct stack));
    return known->value;
}

void thread_end(struct jstack_reader *reader) {
    if (!reader->draft)
        return;
    struct java_thread *thread = &reader->draft->thread;
    thread->stack = intern_stack(reader);
    draft_complete(reader);
    thread->lock_count = reader->locks.count;
    if (thread->lock_count)
        thread->locks = arena_copy(reader->arena, reader->locks.items, thread->lock_count * sizeof *thread->locks);
    reader->frames.count = reader->locks.count = 0;
    reader->draft = NULL;
}

void dump_begin(struct jstack_reader *reader) {
    dump_end(reader);
    reader->is_in_dump = true;
    reader->dated = (struct dated_dump){.dump.lacks_lock_owners = true,
                                        .file = reader->file,
                                        .line = reader->line,
                                        .is_one_instant = true,
                                        .product = UNKNOWN,
                                        .version = UNKNOWN,
                                        .vm_version = UNKNOWN};
}

/* Up to JDK 8, HotSpot had numbers of its own: 25 in 8, 21 to 24 in 7, and less in 6. They are followed by "-b". */
void dump_set_version(struct jstack_reader *reader, const char *text, size_t length) {
    struct dated_dump *dated = &reader->dated;
    const char *version = dated->vm_version = reader_keep(reader, text, length);
    int major = (int)MIN_OF(strtoul(version, NULL, 10), 999);
    bool is_of_hotspot = major > 1 && major <= 25 && strstr(version, "-b") && !strchr(version, '+');
    if (is_of_hotspot) {
        dated->release = major == 25 ? 8 : major > 20 ? 7 : 6;
        dated->version = arena_printf(reader->arena, "1.%d", dated->release);
    } else {
        dated->release = string_starts_with(version, "1.") ? (int)MIN_OF(strtoul(version + 2, NULL, 10), 8) : major;
        dated->version = version;
    }
}

void dump_begin_of_jdk(struct jstack_reader *reader, const char *process, const char *time, const char *version) {
    dump_begin(reader);
    struct dated_dump *dated = &reader->dated;
    struct tm utc = {0};
    const char *fraction = strptime(time, "%Y-%m-%dT%H:%M:%S", &utc);
    struct tm zone = {0};
    if (fraction)
        strptime(fraction + strspn(fraction, ".0123456789"), "%z", &zone);
    dated->time = fraction ? timegm(&utc) - zone.tm_gmtoff : 0;
    dated->seconds = fraction && *fraction == '.' ? MIN_OF(strtod(fraction, NULL), 1) : 0;
    dated->process_id = (pid_t)MIN_OF(strtoul(process, NULL, 10), INT32_MAX);
    dated->is_one_instant = false;
    dated->dump.lacks_locks = true;
    dump_set_version(reader, version, strlen(version));
}

static void add_thread(struct jstack_reader *reader, const struct draft *draft) {
    struct dated_dump *dated = &reader->dated;
    if (draft->thread.kind == THREAD_NATIVE)
        VECTOR_PUSH(&dated->own_threads, draft->thread);
    else
        VECTOR_PUSH(&dated->dump.threads, draft->thread);
    dated->dump.lacks_frames |= draft->thread.problem != NULL;
    if (draft->thread.kind != THREAD_VIRTUAL && (draft->thread.address || draft->thread.native_id))
        map_put(&dated->accounting, dated_dump_key(&draft->thread),
                arena_copy(reader->arena, &draft->accounting, sizeof draft->accounting));
}

/* These threads show that the program has virtual ones, of which jstack shows at most those that are mounted. */
static void note_virtual_threads(struct jstack_reader *reader) {
    bool is_in_use = false;
    VECTOR_EACH (draft, &reader->drafts) {
        if (draft->thread.kind == THREAD_VIRTUAL && draft->thread.object)
            return; /* It is our own text, which has them all. */
        is_in_use |= draft->partner_id || string_starts_with(draft->thread.name, "VirtualThread-un");
    }
    if (!is_in_use || !reader->dated.is_one_instant)
        return;
    reader->dated.dump.lacks_threads = true;
    warn_remark(reader->warnings, "jstack leaves out most virtual threads; `jloupe stack PID` and `jcmd PID "
                                  "Thread.dump_to_file FILE` have them");
}

/* Platform threads, mounted ones, unmounted ones, and the VM's own. */
static int rank_of(const struct draft *draft) {
    return 2 * draft->thread.kind + (draft->thread.kind == THREAD_VIRTUAL && !draft->partner_id);
}

void dump_end(struct jstack_reader *reader) {
    thread_end(reader);
    if (!reader->is_in_dump)
        return;
    struct dated_dump *dated = &reader->dated;
    VECTOR(const struct draft *) order = {0};
    for (int rank = 0; rank <= 2 * THREAD_NATIVE; rank++) {
        VECTOR_EACH (draft, &reader->drafts) {
            if (rank_of(draft) != rank)
                continue;
            add_thread(reader, draft);
            VECTOR_PUSH(&order, draft);
        }
    }
    if (dated->dump.threads.count) {
        dump_link(reader, order.items);
        dated->dump.memory = shared_arena_hold(reader->series.memory);
        dated->dump.lacks_threads |= reader->gap != NULL;
        note_virtual_threads(reader);
        if (reader->gap)
            warn_partial(reader->warnings, "the dump at line %zu of %s %s", dated->line, dated->file, reader->gap);
        VECTOR_PUSH(&reader->series.dumps, *dated);
    } else {
        reader->has_unreadable_dump |= dated->is_one_instant;
        dated_dump_free(dated);
    }
    VECTOR_FREE(&order);
    reader->drafts.count = reader->named_owners.count = reader->circle = 0;
    reader->gap = NULL;
    reader->is_in_dump = false;
}
