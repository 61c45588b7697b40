#include "model/values.h"

struct local_value local_number(uint64_t bits, char type) {
    int64_t number = type == 'J' || type == 'D' ? (int64_t)bits
                     : type == 'I'              ? (int32_t)bits
                     : type == 'F'              ? (int64_t)(uint32_t)bits
                     : type == 'S'              ? (int16_t)bits
                     : type == 'C'              ? (uint16_t)bits
                     : type == 'Z'              ? (uint8_t)bits != 0
                                                : (int8_t)bits;
    return (struct local_value){.type = type, .bits = (uint64_t)number};
}

const char *local_absence(struct local_value value) {
    if (value.state != LOCAL_OPTIMIZED_OUT)
        return value.state == LOCAL_UNREADABLE ? "unreadable" : NULL;
    return !value.may_be_zero  ? "optimized out"
           : value.type == 'L' ? "null or optimized out"
           : value.type == 'Z' ? "false or optimized out"
                               : "0 or optimized out";
}

struct local_value replaced_field(const struct replaced_object *object, const struct java_field *field) {
    for (size_t i = 0; object->fields && i < object->count; i++) {
        if (object->fields[i] == field)
            return object->values[i];
    }
    return (struct local_value){.state = LOCAL_UNREADABLE};
}
