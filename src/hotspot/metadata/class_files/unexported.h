/* The facts about class metadata that HotSpot's tables do not tell, each with its reason. */
#pragma once

enum {
    /* Tags that HotSpot adds to those of class files. The tables of 8 lack them; they have never changed. */
    TAG_UNRESOLVED_CLASS = 100,
    TAG_CLASS_INDEX = 101,
    TAG_STRING_INDEX = 102,
    TAG_FAILED_CLASS = 103,
    TAG_FAILED_METHOD_HANDLE = 104,
    TAG_FAILED_METHOD_TYPE = 105,
    TAG_FAILED_DYNAMIC = 106,

    /* In 8, this bit marks a class entry that holds a Symbol, not a Klass. In 11 it marks a patched string. */
    POOL_SLOT_MARK = 1,

    /* The bit of ConstMethod's flags for a method that the JVM made up, to throw for a missing default method. */
    METHOD_IS_OVERPASS = 0x40,

    /* Annotations is exported only from 22, and has always been these four pointers. */
    ANNOTATIONS_OF_CLASS = 0,
    ANNOTATIONS_OF_FIELDS = 8,
    TYPE_ANNOTATIONS_OF_CLASS = 16,
    TYPE_ANNOTATIONS_OF_FIELDS = 24,

    /*
     * Nests, sealed classes and records lie between InstanceKlass::_inner_classes and _source_debug_extension, and are
     * counted from the first. The distance between the two tells whether the layout is one of those known.
     */
    NEST_GAP_IN_11 = 32,
    NEST_GAP_FROM_17 = 40,
    NEST_MEMBERS = 8,
    NEST_HOST_INDEX_IN_11 = 16,
    PERMITTED_SUBCLASSES = 24,
    RECORD_COMPONENTS = 32,
    NEST_HOST_INDEX_AFTER_ITABLE_LENGTH = 4,

    /* The value classes that a class wants loaded before itself follow the layouts of its flat fields. */
    LOADABLE_DESCRIPTORS_AFTER_FLAT_FIELDS = 8,

    /* RecordComponent is not exported. Later releases dropped a count of attributes that stood before the signature. */
    COMPONENT_ANNOTATIONS = 0,
    COMPONENT_TYPE_ANNOTATIONS = 8,
    COMPONENT_NAME = 16,
    COMPONENT_DESCRIPTOR = 18,
    COMPONENT_COUNT_OR_SIGNATURE = 20,
    COMPONENT_SIGNATURE_AFTER_COUNT = 22,
};

/* The opcodes that the JVM puts in place of standard ones. No table lists them. */
enum {
    QUICK_BREAKPOINT = 202,
    QUICK_GETFIELD = 203, /* This and the next three start a run, with one opcode for each type or pairing. */
    QUICK_PUTFIELD = 211,
    QUICK_ALOAD_0 = 220,
    QUICK_ILOAD = 224,
    QUICK_INVOKE_FINAL = 227,
    QUICK_LINEAR_SWITCH = 228,
    QUICK_BINARY_SWITCH = 229,
    QUICK_LDC = 230,
    QUICK_LDC_W = 231,
    QUICK_RETURN = 232,
    QUICK_INVOKE_HANDLE = 233,
    SHARED_GETFIELD = 234, /* These four stand in an archive of shared classes, from 9 on. */
    SHARED_PUTFIELD = 235,
    SHARED_ALOAD_0 = 236,
    SHARED_ILOAD = 237,

    /* Value classes have put a getfield and a putfield for flat fields among them. These are as 28 numbers them. */
    QUICK_GETFIELD_FLAT = 204,
    QUICK_PUTFIELD_FLAT = 213,

    /* Older updates of 8 may lack the putfield for booleans, which shifts the numbers after it. */
    OLDEST_KNOWN_UPDATE_OF_8 = 112,
};
