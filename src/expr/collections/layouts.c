#include "base/cstring.h"
#include "expr/collections/collections.h"

#define NO_NODES NULL, NULL
#define SKIP_LIST_NODE "concurrent/ConcurrentSkipListMap$Node"

/* Where releases differ, a class has several rows, and the first whose fields are all there counts. */
static const struct layout layouts[] = {
    {"ArrayList", ROLE_LIST, STORAGE_ARRAY, "elementData size", 0, NO_NODES},
    {"Vector", ROLE_LIST, STORAGE_ARRAY, "elementData elementCount", 0, NO_NODES},
    {"Arrays$ArrayList", ROLE_LIST, STORAGE_ARRAY, "a", 0, NO_NODES},
    /* Its copies and iterators share the array. */
    {"concurrent/CopyOnWriteArrayList", ROLE_LIST, STORAGE_ARRAY, "array", LAYOUT_FIXED, NO_NODES},
    {"LinkedList", ROLE_LIST, STORAGE_CHAIN, "first size", 0, "LinkedList$Node", "item next"},
    {"ArrayList$SubList", ROLE_LIST, STORAGE_WINDOW, "root offset size", 0, NO_NODES},
    {"ArrayList$SubList", ROLE_LIST, STORAGE_WINDOW, "this$0 offset size", 0, NO_NODES},

    {"ArrayDeque", ROLE_OTHER, STORAGE_DEQUE, "elements head tail", 0, NO_NODES},
    {"PriorityQueue", ROLE_OTHER, STORAGE_ARRAY, "queue size", 0, NO_NODES},
    {"concurrent/PriorityBlockingQueue", ROLE_OTHER, STORAGE_ARRAY, "queue size", 0, NO_NODES},
    {"concurrent/ScheduledThreadPoolExecutor$DelayedWorkQueue", ROLE_OTHER, STORAGE_ARRAY, "queue size", 0, NO_NODES},
    {"concurrent/ArrayBlockingQueue", ROLE_OTHER, STORAGE_ARRAY, "items count takeIndex", 0, NO_NODES},
    {"concurrent/LinkedBlockingQueue", ROLE_OTHER, STORAGE_CHAIN, "head count", LAYOUT_SKIPS_NULL,
     "concurrent/LinkedBlockingQueue$Node", "item next"},
    {"concurrent/LinkedBlockingDeque", ROLE_OTHER, STORAGE_CHAIN, "first count", 0,
     "concurrent/LinkedBlockingDeque$Node", "item next"},
    {"concurrent/ConcurrentLinkedQueue", ROLE_OTHER, STORAGE_CHAIN, "head", LAYOUT_SKIPS_NULL,
     "concurrent/ConcurrentLinkedQueue$Node", "item next"},

    {"HashMap", ROLE_MAP, STORAGE_BUCKETS, "table size", 0, "HashMap$Node", "value next key"},
    {"LinkedHashMap", ROLE_MAP, STORAGE_CHAIN, "head size accessOrder", 0, "LinkedHashMap$Entry", "value after key"},
    {"Hashtable", ROLE_MAP, STORAGE_BUCKETS, "table count", LAYOUT_BACKWARDS, "Hashtable$Entry", "value next key"},
    {"Properties", ROLE_MAP, STORAGE_WRAPPER, "map", 0, NO_NODES},
    {"TreeMap", ROLE_MAP, STORAGE_TREE, "root size comparator", 0, "TreeMap$Entry", "value left key right"},
    {"IdentityHashMap", ROLE_MAP, STORAGE_SPARSE, "table size", LAYOUT_BY_IDENTITY, NO_NODES},
    {"EnumMap", ROLE_MAP, STORAGE_ENUM_MAP, "vals size keyUniverse", LAYOUT_FIXED, NO_NODES},
    {"concurrent/ConcurrentHashMap", ROLE_MAP, STORAGE_CONCURRENT, "table baseCount counterCells", 0,
     "concurrent/ConcurrentHashMap$Node", "val next key hash"},
    {"concurrent/ConcurrentSkipListMap", ROLE_MAP, STORAGE_SKIP_LIST, "head comparator adder", LAYOUT_SKIPS_NULL,
     SKIP_LIST_NODE, "val next key"},
    {"concurrent/ConcurrentSkipListMap", ROLE_MAP, STORAGE_SKIP_LIST, "head comparator", LAYOUT_SKIPS_NULL,
     SKIP_LIST_NODE, "value next key"},

    {"HashSet", ROLE_OTHER, STORAGE_KEYS, "map", 0, NO_NODES},
    {"TreeSet", ROLE_OTHER, STORAGE_KEYS, "m", 0, NO_NODES},
    {"RegularEnumSet", ROLE_OTHER, STORAGE_ENUM_SET, "universe elements", 0, NO_NODES},
    {"concurrent/ConcurrentSkipListSet", ROLE_OTHER, STORAGE_KEYS, "m", 0, NO_NODES},
    {"concurrent/CopyOnWriteArraySet", ROLE_OTHER, STORAGE_WRAPPER, "al", 0, NO_NODES},
    {"concurrent/ConcurrentHashMap$KeySetView", ROLE_OTHER, STORAGE_KEYS, "map", 0, NO_NODES},
    {"concurrent/ConcurrentHashMap$ValuesView", ROLE_OTHER, STORAGE_VALUES, "map", 0, NO_NODES},
    {"HashMap$KeySet", ROLE_OTHER, STORAGE_KEYS, "this$0", 0, NO_NODES},
    {"HashMap$Values", ROLE_OTHER, STORAGE_VALUES, "this$0", 0, NO_NODES},
    {"TreeMap$KeySet", ROLE_OTHER, STORAGE_KEYS, "m", 0, NO_NODES},
    {"TreeMap$Values", ROLE_OTHER, STORAGE_VALUES, "this$0", 0, NO_NODES},

    {"ImmutableCollections$List12", ROLE_LIST, STORAGE_INLINE, "e0 e1", LAYOUT_SKIPS_NULL, NO_NODES},
    {"ImmutableCollections$ListN", ROLE_LIST, STORAGE_ARRAY, "elements", LAYOUT_FIXED, NO_NODES},
    {"ImmutableCollections$SubList", ROLE_LIST, STORAGE_WINDOW, "root offset size", 0, NO_NODES},
    {"ImmutableCollections$Set12", ROLE_OTHER, STORAGE_INLINE, "e0 e1", LAYOUT_SKIPS_NULL, NO_NODES},
    {"ImmutableCollections$SetN", ROLE_OTHER, STORAGE_SPARSE, "elements size", 0, NO_NODES},
    {"ImmutableCollections$Map1", ROLE_MAP, STORAGE_INLINE, "k0 v0", 0, NO_NODES},
    {"ImmutableCollections$MapN", ROLE_MAP, STORAGE_SPARSE, "table size", LAYOUT_FIXED, NO_NODES},

    {"Collections$EmptyList", ROLE_LIST, STORAGE_INLINE, "", 0, NO_NODES},
    {"Collections$EmptySet", ROLE_OTHER, STORAGE_INLINE, "", 0, NO_NODES},
    {"Collections$EmptyMap", ROLE_MAP, STORAGE_INLINE, "", 0, NO_NODES},
    {"Collections$SingletonList", ROLE_LIST, STORAGE_INLINE, "element", 0, NO_NODES},
    {"Collections$SingletonSet", ROLE_OTHER, STORAGE_INLINE, "element", 0, NO_NODES},
    {"Collections$SingletonMap", ROLE_MAP, STORAGE_INLINE, "k v", 0, NO_NODES},
    {"Collections$SetFromMap", ROLE_OTHER, STORAGE_KEYS, "m", 0, NO_NODES},
    {"Collections$UnmodifiableCollection", ROLE_OTHER, STORAGE_WRAPPER, "c", LAYOUT_FIXED, NO_NODES},
    {"Collections$UnmodifiableList", ROLE_LIST, STORAGE_WRAPPER, "list", LAYOUT_FIXED, NO_NODES},
    {"Collections$UnmodifiableMap", ROLE_MAP, STORAGE_WRAPPER, "m", LAYOUT_FIXED, NO_NODES},
    {"Collections$SynchronizedCollection", ROLE_OTHER, STORAGE_WRAPPER, "c", 0, NO_NODES},
    {"Collections$SynchronizedList", ROLE_LIST, STORAGE_WRAPPER, "list", 0, NO_NODES},
    {"Collections$SynchronizedMap", ROLE_MAP, STORAGE_WRAPPER, "m", 0, NO_NODES},
    {"Collections$CheckedCollection", ROLE_OTHER, STORAGE_WRAPPER, "c", LAYOUT_FIXED, NO_NODES},
    {"Collections$CheckedList", ROLE_LIST, STORAGE_WRAPPER, "list", LAYOUT_FIXED, NO_NODES},
    {"Collections$CheckedMap", ROLE_MAP, STORAGE_WRAPPER, "m", LAYOUT_FIXED, NO_NODES},
};

struct error *layout_find(struct expr_host *host, struct expr_class *class, const struct layout **out) {
    static const char package[] = "Ljava/util/";
    *out = NULL;
    if (!string_starts_with(class->signature, package))
        return NULL;
    const char *name = class->signature + strlen(package);
    for (const struct layout *layout = layouts; layout < layouts + COUNT_OF(layouts) && !*out; layout++) {
        bool matches =
            *name == *layout->class && string_starts_with(name, layout->class) && name[strlen(layout->class)] == ';';
        if (matches)
            TRY(class_has_fields(host, class, layout->fields, &matches));
        *out = matches ? layout : NULL;
    }
    return NULL;
}
