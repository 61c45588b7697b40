#include "analysis/heap/object_facts.h"

struct object_facts object_facts_read(struct heap_cursor *cursor, uint64_t address, uint64_t referrer,
                                      enum reach reach) {
    struct heap_object object = {0};
    heap_object_at(cursor, address, &object);
    struct object_facts facts = {
        .address = address, .size = object.size, .shape = object.shape, .length = object.length};
    if (object.shape && object.shape->kind == SHAPE_MIRROR)
        facts.mirrored = heap_mirrored_shape(cursor, address);
    if (!referrer || !heap_object_at(cursor, referrer, &object))
        return facts;
    for (uint32_t position = 0; !facts.has_edge && heap_next_edge(cursor, &object, reach, &position, &facts.edge);)
        facts.has_edge = facts.edge.target == address;
    if (facts.has_edge && facts.edge.kind <= EDGE_STATIC) {
        bool is_static = facts.edge.kind == EDGE_STATIC;
        const struct java_field *field = heap_field_at(is_static ? heap_mirrored_shape(cursor, referrer) : object.shape,
                                                       facts.edge.place, is_static);
        facts.field = field ? field->name : "?";
    }
    return facts;
}
