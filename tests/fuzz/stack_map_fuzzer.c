/* Works out the stack map of a method. The input is its settings, its exception handlers, its descriptor and its code.
 */
#include "classfile/stack_map.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

struct settings {
    uint8_t is_static, is_constructor, max_stack, max_locals, handler_count, descriptor_length;
};

/* The entries that the input chooses come after these. */
static const char *const texts[] = {
    "Self",   "Left", "Right", "Unloaded", "Face", "[LLeft;",           "[[I",          "java/lang/Object",
    "<init>", "run",  "()V",   "LLeft;",   "J",    "(LBase;D)[LRight;", "(I)LUnloaded;"};

enum {
    CLASSES = 8,
    INIT = 9,
    RUN = 10,
    FIRST_DESCRIPTOR = 11,
    OWN_DESCRIPTOR = COUNT_OF(texts) + 1
};

static uint16_t add(struct pool_builder *pool, enum constant_tag tag, uint16_t first, uint16_t second) {
    VECTOR_PUSH(&pool->entries, {0});
    pool_builder_set(pool, pool->entries.count - 1, (struct pool_entry){.tag = tag, .first = first, .second = second});
    return pool->entries.count - 1;
}

/* Returns the index of the method's own class. */
static uint16_t fill_pool(struct pool_builder *pool, struct constant_text descriptor) {
    static const enum constant_tag plain[] = {CONSTANT_INTEGER,      CONSTANT_FLOAT,  CONSTANT_LONG,
                                              CONSTANT_DOUBLE,       CONSTANT_STRING, CONSTANT_METHOD_TYPE,
                                              CONSTANT_METHOD_HANDLE};
    static const enum constant_tag members[] = {CONSTANT_FIELD, CONSTANT_METHOD, CONSTANT_DYNAMIC,
                                                CONSTANT_INVOKE_DYNAMIC};
    pool_builder_open(pool, OWN_DESCRIPTOR + 1);
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        pool_builder_set_text(pool, i + 1, (struct constant_text){texts[i], strlen(texts[i])});
    pool_builder_set_text(pool, OWN_DESCRIPTOR, descriptor);
    uint16_t own_class = add(pool, CONSTANT_CLASS, 1, 0);
    for (int name = 2; name <= CLASSES; name++)
        add(pool, CONSTANT_CLASS, name, 0);
    add(pool, CONSTANT_CLASS, OWN_DESCRIPTOR, 0);
    for (size_t i = 0; i < COUNT_OF(plain); i++)
        add(pool, plain[i], 1, 1);
    for (int type = FIRST_DESCRIPTOR; type <= OWN_DESCRIPTOR; type++) {
        uint16_t name_and_type = add(pool, CONSTANT_NAME_AND_TYPE, type == FIRST_DESCRIPTOR ? INIT : RUN, type);
        for (size_t i = 0; i < COUNT_OF(members); i++)
            add(pool, members[i], own_class, name_and_type);
    }
    return own_class;
}

static void fill_hierarchy(struct hierarchy *hierarchy) {
    hierarchy_add(hierarchy, "java/lang/Object", NULL, false);
    hierarchy_add(hierarchy, "Face", "java/lang/Object", true);
    hierarchy_add(hierarchy, "Base", "java/lang/Object", false);
    hierarchy_add(hierarchy, "Left", "Base", false);
    hierarchy_add(hierarchy, "Right", "Base", false);
    hierarchy_add(hierarchy, "Self", "Self", false);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    struct settings settings;
    struct exception_handler handlers[UINT8_MAX];
    if (size < sizeof settings)
        return 0;
    memcpy(&settings, data, sizeof settings);
    size_t descriptor = sizeof settings + settings.handler_count * sizeof *handlers;
    size_t code = descriptor + settings.descriptor_length;
    if (code >= size)
        return 0;
    memcpy(handlers, data + sizeof settings, descriptor - sizeof settings);

    struct pool_builder pool;
    struct hierarchy hierarchy = {0};
    fill_hierarchy(&hierarchy);
    struct stack_map_method method = {
        .pool = &pool,
        .hierarchy = &hierarchy,
        .class_index = fill_pool(&pool, (struct constant_text){(const char *)data + descriptor, code - descriptor}),
        .name_index = settings.is_constructor & 1 ? INIT : RUN,
        .descriptor_index = OWN_DESCRIPTOR,
        .is_static = settings.is_static & 1,
        .max_stack = settings.max_stack,
        .max_locals = settings.max_locals,
        .code = {data + code, size - code},
        .handlers = handlers,
        .handler_count = settings.handler_count,
    };
    struct buffer out = {0};
    if (!stack_map_compute(&method, &out) && out.length)
        abort();
    pool_builder_write(&pool, &out);
    buffer_free(&out);
    hierarchy_free(&hierarchy);
    pool_builder_close(&pool);
    return 0;
}
