#include "base/cstring.h"
#include "expr/collections/collections.h"

#define NO_NODES NULL, NULL
#define SKIP_LIST_NODE "concurrent/ConcurrentSkipListMap$Node"

/* Where releases differ, a class has several rows, and the first whose fields are all there counts. */
static const struct layout jdk_layouts[] = {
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

static const struct layout kotlin_layouts[] = {
    {"EmptyList", ROLE_LIST, STORAGE_INLINE, "", LAYOUT_FIXED, NO_NODES},
    {"EmptySet", ROLE_OTHER, STORAGE_INLINE, "", LAYOUT_FIXED, NO_NODES},
    {"EmptyMap", ROLE_MAP, STORAGE_INLINE, "", LAYOUT_FIXED, NO_NODES},
    {"ArrayDeque", ROLE_LIST, STORAGE_ARRAY, "elementData size head", 0, NO_NODES},
    {"builders/ListBuilder", ROLE_LIST, STORAGE_ARRAY, "array length offset", LAYOUT_FIXED, NO_NODES},
    {"builders/ListBuilder", ROLE_LIST, STORAGE_ARRAY, "backing length", LAYOUT_FIXED, NO_NODES},
};

#define IMMUTABLE(class, role, storage, fields)                                                                        \
    { "immutable/" class, role, storage, fields, LAYOUT_FIXED, NO_NODES }

/* Those of Scala 2.13, which are also Scala 3's. An earlier one's class counts if it has the same fields. */
static const struct layout scala_layouts[] = {
    {"immutable/$colon$colon", ROLE_LIST, STORAGE_CELLS, "head next", LAYOUT_FIXED, NULL, "head next"},
    {"immutable/$colon$colon", ROLE_LIST, STORAGE_CELLS, "head tl", LAYOUT_FIXED, NULL, "head tl"},
    {"mutable/ListBuffer", ROLE_LIST, STORAGE_CELLS, "first len", LAYOUT_FIXED, NULL, "head next"},
    IMMUTABLE("Nil$", ROLE_LIST, STORAGE_INLINE, ""),
    IMMUTABLE("ArraySeq$ofRef", ROLE_LIST, STORAGE_ARRAY, "unsafeArray"),
    IMMUTABLE("Vector0$", ROLE_LIST, STORAGE_INLINE, ""),
    IMMUTABLE("Vector1", ROLE_LIST, STORAGE_ARRAY, "prefix1"),
    IMMUTABLE("Vector2", ROLE_LIST, STORAGE_SLICES, "length0"),
    IMMUTABLE("Vector3", ROLE_LIST, STORAGE_SLICES, "length0"),
    IMMUTABLE("Vector4", ROLE_LIST, STORAGE_SLICES, "length0"),
    IMMUTABLE("Vector5", ROLE_LIST, STORAGE_SLICES, "length0"),
    IMMUTABLE("Vector6", ROLE_LIST, STORAGE_SLICES, "length0"),
    IMMUTABLE("Map$EmptyMap$", ROLE_MAP, STORAGE_INLINE, ""),
    IMMUTABLE("Map$Map1", ROLE_MAP, STORAGE_NUMBERED, ""),
    IMMUTABLE("Map$Map2", ROLE_MAP, STORAGE_NUMBERED, ""),
    IMMUTABLE("Map$Map3", ROLE_MAP, STORAGE_NUMBERED, ""),
    IMMUTABLE("Map$Map4", ROLE_MAP, STORAGE_NUMBERED, ""),
    IMMUTABLE("HashMap", ROLE_MAP, STORAGE_TRIE, "rootNode"),
    IMMUTABLE("Set$EmptySet$", ROLE_OTHER, STORAGE_INLINE, ""),
    IMMUTABLE("Set$Set1", ROLE_OTHER, STORAGE_NUMBERED, ""),
    IMMUTABLE("Set$Set2", ROLE_OTHER, STORAGE_NUMBERED, ""),
    IMMUTABLE("Set$Set3", ROLE_OTHER, STORAGE_NUMBERED, ""),
    IMMUTABLE("Set$Set4", ROLE_OTHER, STORAGE_NUMBERED, ""),
    IMMUTABLE("HashSet", ROLE_OTHER, STORAGE_TRIE, "rootNode"),
    {"mutable/ArrayBuffer", ROLE_LIST, STORAGE_ARRAY, "array size0", 0, NO_NODES},
    {"mutable/HashMap", ROLE_MAP, STORAGE_BUCKETS, "scala$collection$mutable$HashMap$$table contentSize", 0,
     "mutable/HashMap$Node", "_value _next _key"},
    {"mutable/HashSet", ROLE_OTHER, STORAGE_BUCKETS, "scala$collection$mutable$HashSet$$table contentSize", 0,
     "mutable/HashSet$Node", "_key _next"},
};

static const struct collection_library libraries[] = {
    {"Ljava/", "Ljava/util/", jdk_layouts, COUNT_OF(jdk_layouts)},
    {"Lkotlin/", "Lkotlin/collections/", kotlin_layouts, COUNT_OF(kotlin_layouts)},
    {"Lscala/", "Lscala/collection/", scala_layouts, COUNT_OF(scala_layouts)},
};

const struct collection_library *library_of(const struct expr_class *class) {
    for (size_t i = 0; i < COUNT_OF(libraries); i++) {
        if (string_starts_with(class->signature, libraries[i].package))
            return &libraries[i];
    }
    return NULL;
}

int layout_number(const struct layout *layout) {
    return layout->class[strlen(layout->class) - 1] - '0';
}

const char *collection_name_in_source(const struct expr_class *class) {
    static const char package[] = "Lscala/collection/immutable/";
    static const char *const names[][2] = {{"$colon$colon", "List"}, {"Nil$", "List"}, {"Vector", "Vector"},
                                           {"Map$", "Map"},          {"Set$", "Set"},  {"ArraySeq$", "ArraySeq"}};
    for (size_t i = 0; i < COUNT_OF(names) && string_starts_with(class->signature, package); i++) {
        if (string_starts_with(class->signature + strlen(package), names[i][0]))
            return names[i][1];
    }
    return NULL;
}

struct error *layout_find(struct expr_host *host, struct expr_class *class, const struct layout **out) {
    const struct collection_library *library = library_of(class);
    *out = NULL;
    if (!library)
        return NULL;
    const char *name = class->signature + strlen(library->package);
    for (const struct layout *layout = library->layouts; layout < library->layouts + library->count && !*out;
         layout++) {
        bool matches =
            *name == *layout->class && string_starts_with(name, layout->class) && name[strlen(layout->class)] == ';';
        if (matches)
            TRY(class_has_fields(host, class, layout->fields, &matches));
        *out = matches ? layout : NULL;
    }
    return NULL;
}
