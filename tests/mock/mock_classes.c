/* The mock's classes, and what their methods do. */
#include "base/cstring.h"
#include "expr/types/arithmetic.h"
#include "expr/types/value_text.h"
#include "mock/mock.h"

#define OBJECT OBJECT_SIGNATURE
#define STRING STRING_SIGNATURE
#define BOX(name, kind) "Ljava/lang/" name ";", "value:" kind " +valueOf:(" kind ")Ljava/lang/" name ";"
#define CONSTRUCTOR " <init>:()V"

/* Before a member, + is static, = is static and final, and * is static with variable arity. */
static const struct {
    const char *signature, *members;
} definitions[] = {
    {OBJECT, "toString:()" STRING CONSTRUCTOR},
    {STRING, "value:[C intern:()" STRING},
    {CLASS_SIGNATURE, "classLoader:" OBJECT " index:I +forName:(" STRING "ZLjava/lang/ClassLoader;)" CLASS_SIGNATURE},
    {BOX("Boolean", "Z")},
    {BOX("Byte", "B")},
    {BOX("Short", "S")},
    {BOX("Character", "C")},
    {BOX("Integer", "I")},
    {BOX("Long", "J")},
    {BOX("Float", "F")},
    {BOX("Double", "D")},
    {"Ljava/lang/Throwable;", "detailMessage:" STRING " cause:Ljava/lang/Throwable;" CONSTRUCTOR},
    {"Ljava/lang/AbstractStringBuilder;", "value:[B coder:B count:I" CONSTRUCTOR},
    {"Ljava/math/BigInteger;", "signum:I mag:[I" CONSTRUCTOR},
    {"Ljava/math/BigDecimal;", "intVal:Ljava/math/BigInteger; intCompact:J scale:I" CONSTRUCTOR},
    {"Ljava/util/ArrayList;", "elementData:[" OBJECT " size:I" CONSTRUCTOR},
    {"Ljava/util/ArrayDeque;", "elements:[" OBJECT " head:I tail:I" CONSTRUCTOR},
    {"Ljava/util/LinkedList;", "first:" OBJECT " size:I" CONSTRUCTOR},
    {"Ljava/util/LinkedList$Node;", "item:" OBJECT " next:" OBJECT " <init>:(" OBJECT OBJECT ")V"},
    {"Ljava/util/HashMap;", "table:[" OBJECT " size:I" CONSTRUCTOR},
    {"Ljava/util/HashMap$Node;", "key:" OBJECT " value:" OBJECT " next:" OBJECT " <init>:(" OBJECT OBJECT ")V"},
    {"Ljava/util/LinkedHashMap;", "head:" OBJECT " size:I accessOrder:Z" CONSTRUCTOR},
    {"Ljava/util/LinkedHashMap$Entry;", "key:" OBJECT " value:" OBJECT " after:" OBJECT " <init>:(" OBJECT OBJECT ")V"},
    {"Ljava/util/HashSet;", "map:" OBJECT CONSTRUCTOR},
    {"Ljava/util/TreeMap;", "root:" OBJECT " size:I comparator:" OBJECT CONSTRUCTOR},
    {"Ljava/util/TreeMap$Entry;",
     "key:" OBJECT " value:" OBJECT " left:" OBJECT " right:" OBJECT " <init>:(" OBJECT OBJECT ")V"},
    {"Ljava/util/concurrent/ConcurrentHashMap;", "table:[" OBJECT " baseCount:J counterCells:[" OBJECT CONSTRUCTOR},
    {"Ljava/util/concurrent/ConcurrentHashMap$Node;",
     "key:" OBJECT " val:" OBJECT " next:" OBJECT " hash:I nextTable:[" OBJECT " <init>:(" OBJECT OBJECT ")V"},
    {"Lshapes/Point;", "x:I y:J label:" STRING " next:Lshapes/Point; +count:I =LIMIT:I <init>:(IJ)V" CONSTRUCTOR
                       " reset:()V fail:()I +pick:(IJ)I +pick:(JI)I *sum:([I)J *join:(" STRING "[" OBJECT ")" STRING},
    {"Lshapes/Point$Part;", "this$0:Lshapes/Point; val$seed:I <init>:(Lshapes/Point;)V"},
    /* As Kotlin nests its lambdas. */
    {"Lshapes/Point$Part$Step;", "this$0:Lshapes/Point; <init>:(Lshapes/Point;)V"},
    {"Lother/Boolean;", "<init>:()V"},
    {"Lother/Twin;", ""},
    {"Lthird/Twin;", ""},
};

static struct expr_class *add_class(struct mock *mock, const char *signature) {
    struct expr_class *class = ARENA_NEW(&mock->arena, struct expr_class);
    class->signature = arena_copy_text(&mock->arena, signature, strlen(signature));
    class->id = mock->classes.count;
    VECTOR_PUSH(&mock->classes, class);
    return class;
}

static void add_member(struct mock *mock, struct expr_class *class, char *text) {
    uint32_t access = *text == '+'   ? ACC_STATIC
                      : *text == '=' ? ACC_STATIC | ACC_FINAL
                      : *text == '*' ? ACC_STATIC | ACC_VARARGS
                                     : 0;
    char *colon = strchr(text, ':');
    *colon = '\0';
    struct expr_member member = {text + (access != 0), colon + 1, access | ACC_PUBLIC, class, class->field_count, NULL};
    if (colon[1] == '(') {
        class->methods[class->method_count++] = member;
        return;
    }
    if (access) {
        member.id = mock->static_count++;
        mock->statics[member.id].kind = signature_kind(member.signature);
    }
    class->fields[class->field_count++] = member;
}

void mock_define_classes(struct mock *mock) {
    for (size_t i = 0; i < COUNT_OF(definitions); i++) {
        struct expr_class *class = add_class(mock, definitions[i].signature);
        class->super = i ? mock->classes.items[0] : NULL;
        class->fields = arena_allocate(&mock->arena, 8, sizeof *class->fields);
        class->methods = arena_allocate(&mock->arena, 8, sizeof *class->methods);
        char *rest = arena_copy_text(&mock->arena, definitions[i].members, strlen(definitions[i].members));
        for (char *member; (member = strsep(&rest, " ")) && *member;)
            add_member(mock, class, member);
    }
}

struct expr_class *mock_class(struct mock *mock, const char *signature) {
    VECTOR_EACH (class, &mock->classes)
        if (string_equals((*class)->signature, signature))
            return *class;
    return *signature == '[' ? add_class(mock, signature) : NULL;
}

uint64_t mock_allocate(struct mock *mock, struct expr_class *class, int32_t length) {
    bool is_array = *class->signature == '[';
    struct mock_object object = {class, NULL, is_array ? length : (int32_t) class->field_count};
    object.values = arena_allocate(&mock->arena, object.length, sizeof *object.values);
    for (int32_t i = 0; i < object.length; i++)
        object.values[i].kind = signature_kind(is_array ? class->signature + 1 : class->fields[i].signature);
    VECTOR_PUSH(&mock->objects, object);
    return mock->objects.count;
}

/* The first object that was offered under a key. */
static uint64_t share(struct mock *mock, uint64_t key, uint64_t object) {
    if (!map_get(&mock->shared, key))
        map_put(&mock->shared, key, (void *)object);
    return (uintptr_t)map_get(&mock->shared, key);
}

static void check_arguments(const struct expr_call *call) {
    const char *parameter = call->method->signature + 1;
    for (size_t i = 0; i < call->argument_count; i++, parameter = signature_skip(parameter))
        if (signature_kind(parameter) != call->arguments[i].kind)
            abort();
    bool needs_receiver = !(call->method->access & ACC_STATIC) && *call->method->name != '<';
    if (*parameter != ')' || needs_receiver != (call->receiver != 0))
        abort();
}

/* The arguments go into the first fields. */
static uint64_t construct(struct mock *mock, const struct expr_call *call) {
    uint64_t object = mock_allocate(mock, call->method->holder, 0);
    for (size_t i = 0; i < call->argument_count; i++)
        mock_object(mock, object)->values[i] = call->arguments[i];
    return object;
}

static struct error *intern_string(struct mock *mock, uint64_t string, uint64_t *out) {
    struct buffer text = {0};
    struct error *error = mock_ops.read_string(&mock->host, string, SIZE_MAX, &text);
    *out = share(mock, hash_bytes(buffer_string(&text), text.length), string);
    buffer_free(&text);
    return error;
}

struct error *mock_invoke(struct expr_host *host, const struct expr_call *call, struct expr_value *result,
                          uint64_t *thrown) {
    struct mock *mock = (struct mock *)host;
    const char *name = call->method->name;
    check_arguments(call);
    mock->invocations++;
    *result = (struct expr_value){.kind = signature_kind(signature_result(call->method->signature))};
    if (*name == '<') {
        *result = object_value(construct(mock, call));
    } else if (string_equals(name, "valueOf")) {
        struct expr_value value = call->arguments[0];
        bool is_cached = value.kind != 'F' && value.kind != 'D' && value.integer >= -128 && value.integer < 128;
        result->object = construct(mock, call);
        result->object = is_cached ? share(mock, value.integer * 256 + value.kind, result->object) : result->object;
    } else if (string_equals(name, "intern")) {
        return intern_string(mock, call->receiver, &result->object);
    } else if (string_equals(name, "toString")) {
        return mock_ops.new_string(host, "an object", &result->object);
    } else if (string_equals(name, "forName") || string_equals(name, "fail")) {
        *thrown = mock_allocate(mock, mock_class(mock, "Ljava/lang/Throwable;"), 0);
        return mock_ops.new_string(host, "it broke", &mock_object(mock, *thrown)->values[0].object);
    }
    return NULL;
}
