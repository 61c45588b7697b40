/* The numbers of the HPROF format, for its writer and its reader. */
#pragma once

enum record_tag {
    RECORD_STRING = 1,
    RECORD_LOAD_CLASS,
    RECORD_FRAME = 4,
    RECORD_TRACE,
    RECORD_WHOLE_HEAP = 0x0c, /* Version 1.0.1 has it in place of segments and their end. */
    RECORD_LAST_OF_PROFILER = 0x0e,
    RECORD_SEGMENT = 0x1c,
    RECORD_END = 0x2c
};

/* Of the records inside the heap. All but the four dumps are roots. */
enum heap_tag {
    JNI_GLOBAL = 1,
    JNI_LOCAL,
    JAVA_FRAME,
    NATIVE_STACK,
    STICKY_CLASS,
    THREAD_BLOCK,
    MONITOR_USED,
    THREAD_OBJECT,
    CLASS_DUMP = 0x20,
    INSTANCE_DUMP,
    OBJECT_ARRAY_DUMP,
    PRIMITIVE_ARRAY_DUMP,
    UNKNOWN_ROOT = 0xff
};

enum hprof_type {
    TYPE_OBJECT = 2,
    TYPE_BOOLEAN = 4,
    TYPE_CHAR,
    TYPE_FLOAT,
    TYPE_DOUBLE,
    TYPE_BYTE,
    TYPE_SHORT,
    TYPE_INT,
    TYPE_LONG
};

/* The descriptors of the primitive types, from TYPE_BOOLEAN on. */
#define TYPE_LETTERS "ZCFDBSIJ"

enum {
    NATIVE_LINE = -3
};
