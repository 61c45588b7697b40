#include "expr/eval/builtins.h"

#include "base/cstring.h"
#include "expr/collections/collections.h"
#include "expr/types/value_text.h"

enum {
    UNCOUNTED_ENTRIES = 1000
};

/* A value that others are compared with as equals() would, where that can be told from outside. */
struct sought {
    struct expr_host *host;
    struct expr_value value; /* Unboxed. */
    struct buffer text;
    bool is_string;
    bool is_decidable; /* Else only the very same object is known to be equal. */
    bool is_key;
    bool is_found;
    struct expr_value result;
    struct error *error;
};

static struct error *sought_prepare(struct sought *sought, struct expr_value value) {
    struct expr_host *host = sought->host;
    TRY(value_read_string(host, value, &sought->text, &sought->is_string));
    TRY(value_unbox(host, value, &sought->value));
    sought->is_decidable = sought->is_string || sought->value.kind != EXPR_OBJECT || !value.object;
    if (sought->is_decidable)
        return NULL;
    struct expr_class *class, *enumeration;
    TRY(value_class(host, value, &class));
    TRY(class_find_superclass(host, class, "Ljava/lang/Enum;", &enumeration));
    sought->is_decidable = enumeration || class_is_array(class) || string_equals(class->signature, CLASS_SIGNATURE) ||
                           string_equals(class->signature, OBJECT_SIGNATURE);
    return NULL;
}

/* Boxed NaNs are equal, and boxed zeros of different signs are not. */
static bool reals_are_equal(double a, double b) {
    return a == b ? __builtin_signbit(a) == __builtin_signbit(b) : __builtin_isnan(a) && __builtin_isnan(b);
}

static struct error *sought_compare(struct sought *sought, struct expr_value other) {
    struct expr_value own = sought->value;
    if (sought->is_string) {
        struct buffer text = {0};
        bool is_string = false;
        struct error *error = value_read_string(sought->host, other, &text, &is_string);
        sought->is_found = is_string && string_equals(buffer_string(&text), buffer_string(&sought->text));
        buffer_free(&text);
        return error;
    }
    TRY(value_unbox(sought->host, other, &other));
    if (own.kind != other.kind)
        sought->is_found = false;
    else if (own.kind == 'F' || own.kind == 'D')
        sought->is_found = reals_are_equal(primitive_cast(own, 'D').real, primitive_cast(other, 'D').real);
    else if (own.kind == EXPR_OBJECT)
        sought->is_found = objects_are_same(sought->host, own.object, other.object);
    else
        sought->is_found = own.integer == other.integer;
    return NULL;
}

static bool compare_entry(void *context, const struct entry *entry) {
    struct sought *sought = context;
    sought->error = sought_compare(sought, sought->is_key ? entry->key : entry->value);
    if (sought->is_found)
        sought->result = entry->value;
    return !sought->is_found && !sought->error;
}

static struct error *search(struct sought *sought, const struct collection *collection, struct expr_value value) {
    TRY(sought_prepare(sought, value));
    struct error *error =
        collection_walk(sought->host, collection, 0, MIN_OF(collection->size, INT32_MAX) * 2 + UNCOUNTED_ENTRIES,
                        compare_entry, sought);
    if (sought->error)
        error_free(error); /* The comparison failed first, and is passed on. */
    TRY(sought->error ? sought->error : error);
    if (!sought->is_found && (!sought->is_decidable || collection->has_comparator))
        return refuse_read_only("call equals() or a comparator for this key");
    return NULL;
}

static bool take_entry(void *context, const struct entry *entry) {
    *(struct expr_value *)context = entry->value;
    return false;
}

static struct error *get_element(struct expr_host *host, const struct collection *list, struct expr_value index,
                                 struct operand *out) {
    TRY(value_unbox(host, index, &index));
    if (!kind_widens(index.kind, 'I'))
        return error_new(ERROR_FAILED, "a list's get() takes an int");
    if (index.integer < 0 || index.integer >= list->size)
        return error_new(ERROR_FAILED, "index %lld is out of bounds for size %lld", (long long)index.integer,
                         (long long)list->size);
    *out = (struct operand){.value = object_value(0)};
    return collection_walk(host, list, index.integer, 1, take_entry, &out->value);
}

static struct error *call_on_collection(struct expr_host *host, const char *name, const struct collection *collection,
                                        struct arguments arguments, struct operand *out, bool *is_done) {
    bool is_size = string_equals(name, "size"), is_get = string_equals(name, "get");
    if (!arguments.count && (is_size || string_equals(name, "isEmpty"))) {
        *out = primitive_operand(is_size ? integer_value('I', MIN_OF(collection->size, INT32_MAX))
                                         : integer_value('Z', !collection->size));
        *is_done = true;
    } else if (arguments.count == 1 && is_get && collection->role == ROLE_LIST) {
        *is_done = true;
        return get_element(host, collection, arguments.items[0].value, out);
    }
    bool is_map = collection->role == ROLE_MAP;
    if (arguments.count != 1 || collection->compares_identity ||
        !((is_map && is_get) || string_equals(name, is_map ? "containsKey" : "contains")))
        return NULL;
    struct sought sought = {.host = host, .is_key = is_map, .result = object_value(0)};
    struct error *error = search(&sought, collection, arguments.items[0].value);
    buffer_free(&sought.text);
    *out = is_get ? (struct operand){.value = sought.result} : primitive_operand(integer_value('Z', sought.is_found));
    *is_done = true;
    return error;
}

static struct error *call_equals(struct expr_host *host, struct expr_value receiver, struct expr_value other,
                                 struct operand *out, bool *is_done) {
    struct sought sought = {.host = host};
    struct error *error = sought_prepare(&sought, receiver);
    if (!error)
        error = sought_compare(&sought, other);
    buffer_free(&sought.text);
    *out = primitive_operand(integer_value('Z', sought.is_found));
    *is_done = sought.is_decidable;
    return error;
}

/* Methods that return a field, and are final or of a final class. */
static const struct getter {
    const char *holder, *name, *field, *type;
} getters[] = {
    {"Ljava/lang/Enum;", "name", "name", STRING_SIGNATURE},
    {"Ljava/lang/Enum;", "ordinal", "ordinal", "I"},
    {"Ljava/util/concurrent/atomic/AtomicInteger;", "get", "value", "I"},
    {"Ljava/util/concurrent/atomic/AtomicLong;", "get", "value", "J"},
    {"Ljava/util/concurrent/atomic/AtomicReference;", "get", "value", NULL},
};

static struct error *call_getter(struct expr_host *host, const char *name, uint64_t object, struct expr_class *class,
                                 struct operand *out, bool *is_done) {
    for (const struct getter *getter = getters; getter < getters + COUNT_OF(getters); getter++) {
        struct expr_class *holder = NULL;
        if (string_equals(getter->name, name))
            TRY(class_find_superclass(host, class, getter->holder, &holder));
        if (holder) {
            *is_done = true;
            *out = (struct operand){.type = getter->type};
            return object_read(host, object, holder, getter->field, &out->value);
        }
    }
    return NULL;
}

struct error *builtin_call(struct expr_host *host, const char *name, struct expr_value receiver,
                           struct arguments arguments, struct operand *out, bool *is_done) {
    struct expr_class *class;
    TRY(value_class(host, receiver, &class));
    if (receiver.kind == EXPR_TEXT || (class && string_equals(class->signature, STRING_SIGNATURE)))
        TRY(builtin_string_call(host, name, receiver, arguments, out, is_done));
    if (*is_done || !class)
        return NULL;
    if (!arguments.count && string_equals(name, "getClass")) {
        *is_done = true;
        *out = (struct operand){.value = object_value(0), .type = CLASS_SIGNATURE};
        return ASK(host, mirror_of, class, &out->value.object);
    }
    if (!arguments.count && receiver.kind == EXPR_OBJECT)
        TRY(call_getter(host, name, receiver.object, class, out, is_done));
    if (*is_done || host_can_run(host))
        return NULL;
    if (arguments.count == 1 && string_equals(name, "equals"))
        return call_equals(host, receiver, arguments.items[0].value, out, is_done);
    struct collection collection = {0};
    if (receiver.kind == EXPR_OBJECT && !class_is_array(class))
        TRY(collection_open(host, receiver.object, class, &collection));
    if (!collection.layout || !collection.is_of_jdk) /* A subclass may override anything. */
        return NULL;
    TRY(collection_count_all(host, &collection));
    return call_on_collection(host, name, &collection, arguments, out, is_done);
}
