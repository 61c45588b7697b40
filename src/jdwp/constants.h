/* The constants of the JDWP specification. */
#pragma once

#define JDWP_ERRORS(X)                                                                                                 \
    X(NONE, 0)                                                                                                         \
    X(INVALID_THREAD, 10)                                                                                              \
    X(INVALID_THREAD_GROUP, 11)                                                                                        \
    X(INVALID_PRIORITY, 12)                                                                                            \
    X(THREAD_NOT_SUSPENDED, 13)                                                                                        \
    X(THREAD_SUSPENDED, 14)                                                                                            \
    X(THREAD_NOT_ALIVE, 15)                                                                                            \
    X(INVALID_OBJECT, 20)                                                                                              \
    X(INVALID_CLASS, 21)                                                                                               \
    X(CLASS_NOT_PREPARED, 22)                                                                                          \
    X(INVALID_METHODID, 23)                                                                                            \
    X(INVALID_LOCATION, 24)                                                                                            \
    X(INVALID_FIELDID, 25)                                                                                             \
    X(INVALID_FRAMEID, 30)                                                                                             \
    X(NO_MORE_FRAMES, 31)                                                                                              \
    X(OPAQUE_FRAME, 32)                                                                                                \
    X(NOT_CURRENT_FRAME, 33)                                                                                           \
    X(TYPE_MISMATCH, 34)                                                                                               \
    X(INVALID_SLOT, 35)                                                                                                \
    X(DUPLICATE, 40)                                                                                                   \
    X(NOT_FOUND, 41)                                                                                                   \
    X(INVALID_MODULE, 42)                                                                                              \
    X(INVALID_MONITOR, 50)                                                                                             \
    X(NOT_MONITOR_OWNER, 51)                                                                                           \
    X(INTERRUPT, 52)                                                                                                   \
    X(INVALID_CLASS_FORMAT, 60)                                                                                        \
    X(CIRCULAR_CLASS_DEFINITION, 61)                                                                                   \
    X(FAILS_VERIFICATION, 62)                                                                                          \
    X(ADD_METHOD_NOT_IMPLEMENTED, 63)                                                                                  \
    X(SCHEMA_CHANGE_NOT_IMPLEMENTED, 64)                                                                               \
    X(INVALID_TYPESTATE, 65)                                                                                           \
    X(HIERARCHY_CHANGE_NOT_IMPLEMENTED, 66)                                                                            \
    X(DELETE_METHOD_NOT_IMPLEMENTED, 67)                                                                               \
    X(UNSUPPORTED_VERSION, 68)                                                                                         \
    X(NAMES_DONT_MATCH, 69)                                                                                            \
    X(CLASS_MODIFIERS_CHANGE_NOT_IMPLEMENTED, 70)                                                                      \
    X(METHOD_MODIFIERS_CHANGE_NOT_IMPLEMENTED, 71)                                                                     \
    X(CLASS_ATTRIBUTE_CHANGE_NOT_IMPLEMENTED, 72)                                                                      \
    X(NOT_IMPLEMENTED, 99)                                                                                             \
    X(NULL_POINTER, 100)                                                                                               \
    X(ABSENT_INFORMATION, 101)                                                                                         \
    X(INVALID_EVENT_TYPE, 102)                                                                                         \
    X(ILLEGAL_ARGUMENT, 103)                                                                                           \
    X(OUT_OF_MEMORY, 110)                                                                                              \
    X(ACCESS_DENIED, 111)                                                                                              \
    X(VM_DEAD, 112)                                                                                                    \
    X(INTERNAL, 113)                                                                                                   \
    X(UNATTACHED_THREAD, 115)                                                                                          \
    X(INVALID_TAG, 500)                                                                                                \
    X(ALREADY_INVOKING, 502)                                                                                           \
    X(INVALID_INDEX, 503)                                                                                              \
    X(INVALID_LENGTH, 504)                                                                                             \
    X(INVALID_STRING, 506)                                                                                             \
    X(INVALID_CLASS_LOADER, 507)                                                                                       \
    X(INVALID_ARRAY, 508)                                                                                              \
    X(TRANSPORT_LOAD, 509)                                                                                             \
    X(TRANSPORT_INIT, 510)                                                                                             \
    X(NATIVE_METHOD, 511)                                                                                              \
    X(INVALID_COUNT, 512)

enum jdwp_error {
#define X(name, number) JDWP_ERROR_##name = (number),
    JDWP_ERRORS(X)
#undef X
};

/* As the specification spells it, or NULL. */
const char *jdwp_error_name(enum jdwp_error error);

enum jdwp_event_kind {
    JDWP_EVENT_SINGLE_STEP = 1,
    JDWP_EVENT_BREAKPOINT = 2,
    JDWP_EVENT_FRAME_POP = 3,
    JDWP_EVENT_EXCEPTION = 4,
    JDWP_EVENT_USER_DEFINED = 5,
    JDWP_EVENT_THREAD_START = 6,
    JDWP_EVENT_THREAD_DEATH = 7,
    JDWP_EVENT_CLASS_PREPARE = 8,
    JDWP_EVENT_CLASS_UNLOAD = 9,
    JDWP_EVENT_CLASS_LOAD = 10,
    JDWP_EVENT_FIELD_ACCESS = 20,
    JDWP_EVENT_FIELD_MODIFICATION = 21,
    JDWP_EVENT_EXCEPTION_CATCH = 30,
    JDWP_EVENT_METHOD_ENTRY = 40,
    JDWP_EVENT_METHOD_EXIT = 41,
    JDWP_EVENT_METHOD_EXIT_WITH_RETURN_VALUE = 42,
    JDWP_EVENT_MONITOR_CONTENDED_ENTER = 43,
    JDWP_EVENT_MONITOR_CONTENDED_ENTERED = 44,
    JDWP_EVENT_MONITOR_WAIT = 45,
    JDWP_EVENT_MONITOR_WAITED = 46,
    JDWP_EVENT_VM_START = 90,
    JDWP_EVENT_VM_DEATH = 99,
    JDWP_EVENT_KIND_LIMIT = 100,
};

enum jdwp_modifier_kind {
    JDWP_MODIFIER_COUNT = 1,
    JDWP_MODIFIER_CONDITIONAL = 2,
    JDWP_MODIFIER_THREAD_ONLY = 3,
    JDWP_MODIFIER_CLASS_ONLY = 4,
    JDWP_MODIFIER_CLASS_MATCH = 5,
    JDWP_MODIFIER_CLASS_EXCLUDE = 6,
    JDWP_MODIFIER_LOCATION_ONLY = 7,
    JDWP_MODIFIER_EXCEPTION_ONLY = 8,
    JDWP_MODIFIER_FIELD_ONLY = 9,
    JDWP_MODIFIER_STEP = 10,
    JDWP_MODIFIER_INSTANCE_ONLY = 11,
    JDWP_MODIFIER_SOURCE_NAME_MATCH = 12,
    JDWP_MODIFIER_PLATFORM_THREADS_ONLY = 13,
};

enum jdwp_suspend_policy {
    JDWP_SUSPEND_NONE = 0,
    JDWP_SUSPEND_EVENT_THREAD = 1,
    JDWP_SUSPEND_ALL = 2,
};

enum jdwp_step_size {
    JDWP_STEP_MIN = 0,
    JDWP_STEP_LINE = 1,
};

enum jdwp_step_depth {
    JDWP_STEP_INTO = 0,
    JDWP_STEP_OVER = 1,
    JDWP_STEP_OUT = 2,
};

enum jdwp_thread_status {
    JDWP_STATUS_NOT_STARTED = -1,
    JDWP_STATUS_ZOMBIE = 0,
    JDWP_STATUS_RUNNING = 1,
    JDWP_STATUS_SLEEPING = 2,
    JDWP_STATUS_MONITOR = 3,
    JDWP_STATUS_WAIT = 4,
};

enum jdwp_class_status {
    JDWP_CLASS_VERIFIED = 1,
    JDWP_CLASS_PREPARED = 2,
    JDWP_CLASS_INITIALIZED = 4,
    JDWP_CLASS_ERROR = 8,
};

enum jdwp_type_tag {
    JDWP_TYPE_TAG_CLASS = 1,
    JDWP_TYPE_TAG_INTERFACE = 2,
    JDWP_TYPE_TAG_ARRAY = 3,
};

enum jdwp_invoke_option {
    JDWP_INVOKE_SINGLE_THREADED = 1,
    JDWP_INVOKE_NONVIRTUAL = 2,
};

enum jdwp_tag {
    JDWP_TAG_ARRAY = '[',
    JDWP_TAG_BYTE = 'B',
    JDWP_TAG_CHAR = 'C',
    JDWP_TAG_OBJECT = 'L',
    JDWP_TAG_FLOAT = 'F',
    JDWP_TAG_DOUBLE = 'D',
    JDWP_TAG_INT = 'I',
    JDWP_TAG_LONG = 'J',
    JDWP_TAG_SHORT = 'S',
    JDWP_TAG_VOID = 'V',
    JDWP_TAG_BOOLEAN = 'Z',
    JDWP_TAG_STRING = 's',
    JDWP_TAG_THREAD = 't',
    JDWP_TAG_THREAD_GROUP = 'g',
    JDWP_TAG_CLASS_LOADER = 'l',
    JDWP_TAG_CLASS_OBJECT = 'c',
};

/* For functions that return enum jdwp_error. */
#define CHECK(call)                                                                                                    \
    do {                                                                                                               \
        enum jdwp_error check_error = (call);                                                                          \
        if (check_error)                                                                                               \
            return check_error;                                                                                        \
    } while (0)
