/* The access flags of classes, fields and methods, as class files and JDWP have them. */
#pragma once

enum access_flag {
    ACC_PUBLIC = 0x1,
    ACC_PRIVATE = 0x2,
    ACC_PROTECTED = 0x4,
    ACC_STATIC = 0x8,
    ACC_FINAL = 0x10,
    ACC_SUPER = 0x20,        /* Of a class. */
    ACC_SYNCHRONIZED = 0x20, /* Of a method. */
    ACC_VOLATILE = 0x40,     /* Of a field. */
    ACC_BRIDGE = 0x40,       /* Of a method. */
    ACC_VARARGS = 0x80,
    ACC_NATIVE = 0x100,
    ACC_INTERFACE = 0x200,
    ACC_ABSTRACT = 0x400,
    ACC_SYNTHETIC = 0x1000,
    ACC_ENUM = 0x4000,
};
