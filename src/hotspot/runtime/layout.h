/*
 * What differs between HotSpot's releases: one table, in rows/, resolved once when a JVM is opened. Readers name its
 * rows, and never a table entry's text or a release.
 *
 * Nothing that a JVM lacks is read as 0 in silence. The read gives 0, but it leaves a gap in the vm, and from then on
 * vm_check(), vm_pause() and vm_resume() fail with the name of what is lacking. Call one of them after reading and
 * before showing anything.
 *
 * The rows, where RELEASES is ALWAYS, or FROM(), UNTIL() and BETWEEN() joined with |:
 *
 *   ENTRY(NAME, "names", RELEASES, ...)      A field, type or constant that HotSpot exports. Of several names with |
 *                                            between them, the first that the JVM has is taken.
 *   FLAG(NAME, "name", ...)                  A -XX flag. OFF_IN() and ON_IN() state its value where it is lacking.
 *   CAPABILITY(name, CONDITION)              A fact that readers find in vm->runtime.has.
 *   JAVA_FIELD("class", "field", RELEASES)   A field of the JDK's own classes. Readers name it as they do any other.
 *
 * RELEASES are those that are known to have the row. Any other may have it too, and it is then used.
 */
#pragma once

#include "base/error.h"

#include <stdbool.h>
#include <stdint.h>

struct vm;

enum vm_entry {
    NO_ENTRY,
#define ENTRY(name, ...) name,
#include "hotspot/runtime/rows/entries.def"
#undef ENTRY
    ENTRY_COUNT
};

enum xx_flag {
    NO_FLAG,
#define FLAG(name, ...) name,
#include "hotspot/runtime/rows/flags.def"
#undef FLAG
    XX_FLAG_COUNT
};

struct capabilities {
#define CAPABILITY(name, ...) bool name;
#include "hotspot/runtime/rows/capabilities.def"
#undef CAPABILITY
};

struct layout_entry {
    uint64_t value; /* A field's offset, a static field's address, a type's size or a constant's value. */
    uint8_t width;  /* Of a field that is a number or pointer; 8 for any other entry; 0 if the JVM lacks it. */
    uint8_t choice; /* Which of the row's names the JVM has. */
    bool is_static;
    bool is_handle; /* An OopHandle. */
};

struct layout {
    struct layout_entry entries[ENTRY_COUNT];
    const char *gap; /* The first thing that was needed and that the JVM lacks; NULL if none. */
};

/* Fills vm->runtime.layout from the tables of vm->libjvm, and forgets any gap. */
struct error *layout_read(struct vm *vm);
/* Fills vm->runtime.has, once the release is known. */
void layout_find_capabilities(struct vm *vm);
/* Leaves a gap if the JVM lacks what every command needs. */
void layout_require_essentials(struct vm *vm);

/* Whether the JVM's release and CPU are known to have the entry, and there is no other way to what it tells. */
bool layout_expects(const struct vm *vm, enum vm_entry entry);
/* These leave a gap. */
void layout_miss_entry(struct vm *vm, enum vm_entry entry);
/* Unless the flag's row states a value for this release, which is then returned. */
uint64_t layout_miss_flag(struct vm *vm, enum xx_flag flag);
/* Only if a row says that the class has the field in this release. */
void layout_miss_field(struct vm *vm, const char *class_name, const char *field);

/* The rows as they are written. Sets of releases have a bit for each. */

enum entry_need {
    NEEDED_WHEN_READ,
    ESSENTIAL, /* Every command needs it, so it is checked on opening. */
    OPTIONAL,  /* Its readers have another way, or read a side part and warn. Updates of a release may differ. */
};

struct entry_row {
    const char *names;
    uint64_t releases;
    enum entry_need need;
    enum xx_flag collector; /* A build without that collector lacks the entry. */
    bool is_frame_pointer;  /* A CPU with a back chain has none. */
};

struct flag_row {
    const char *name;
    uint64_t off_in, on_in;
    uint64_t gone_in; /* No value is stated for these, and no reader asks. */
};

struct field_row {
    const char *class_name, *name;
    uint64_t releases;
};

extern const struct entry_row entry_rows[ENTRY_COUNT];
extern const struct flag_row flag_rows[XX_FLAG_COUNT];
extern const struct field_row field_rows[]; /* Ends with a row of zeros. */

bool layout_is_in(const struct vm *vm, uint64_t releases);
