/* Reads the input as a class file, a constant pool, bytecode, a descriptor and a source map. */
#include "classfile/bytecode.h"
#include "classfile/constant_pool.h"
#include "classfile/descriptor.h"
#include "classfile/source_map.h"

#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void check_inside(struct constant_text text, const uint8_t *data, size_t size) {
    if ((const uint8_t *)text.bytes < data || (const uint8_t *)text.bytes + text.length > data + size)
        abort();
}

static void read_pool(const uint8_t *data, size_t size) {
    struct constant_text name;
    struct constant_pool pool;
    struct constant_member member;
    if (class_file_name(data, size, &name))
        check_inside(name, data, size);
    if (size < 10 || !constant_pool_parse(&pool, data + 10, size - 10, data[9]))
        return;
    for (size_t index = 0; index <= pool.count; index++)
        if (constant_pool_member(&pool, index, &member))
            check_inside(member.descriptor, data, size);
    constant_pool_free(&pool);
}

static void read_text(const char *text) {
    struct source_map map;
    int64_t file, line;
    const struct stratum *stratum = source_map_parse(&map, text) ? source_map_stratum(&map, NULL) : NULL;
    if (stratum && stratum_line(stratum, 12, &file, &line) && line < 0)
        abort();
    source_map_free(&map);
    if (descriptor_length(descriptor_result(text)) > strlen(text))
        abort();
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    read_pool(data, size);
    struct bytecode code = {data, size};
    free(bytecode_ways_in(code));
    BYTECODE_EACH(index, code) {
        if (index + index_length > size || (bytecode_runs_straight(code, index) && bytecode_returns(code, index)))
            abort();
    }
    char *text = strndup((const char *)data, size);
    read_text(text);
    free(text);
    return 0;
}
