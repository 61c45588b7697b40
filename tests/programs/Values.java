import java.io.File;
import java.io.PrintStream;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.net.*;
import java.nio.file.Paths;
import java.time.*;
import java.time.chrono.*;
import java.time.format.DateTimeFormatter;
import java.util.*;
import java.util.concurrent.*;
import java.util.concurrent.atomic.*;

/** Values of each kind that prints specially. The program says how they should print, by using their own methods. */
public final class Values {
    /** A name that starts with @@, then its value, and so on. */
    static Object[] all;
    static final Map<String, Object> NAMED = new HashMap<>();
    private static final List<Object> ITEMS = new ArrayList<>();
    private static final List<String> EXPECTED = new ArrayList<>();

    enum Color {
        RED,
        GREEN {
        },
        BLUE
    }

    @SuppressWarnings("serial")
    static final class Refusal extends Exception {
        final int code = 7;
    }

    @SuppressWarnings("serial")
    static final class Bounded extends ArrayDeque<Object> {
        final int most = 3;
    }

    /** These all share a bucket, which turns into a tree. */
    static List<String> colliding(int bits) {
        List<String> keys = new ArrayList<>();
        for (int i = 0; i < 1 << bits; i++) {
            StringBuilder key = new StringBuilder();
            for (int bit = 0; bit < bits; bit++) key.append((i >> bit & 1) == 0 ? "Aa" : "BB");
            keys.add(key.toString());
        }
        return keys;
    }

    static String nameOf(Object object) {
        return object.getClass().getName().replaceAll(".*\\.", "");
    }

    static String show(Object value) {
        if (value instanceof String) return '"' + (String) value + '"';
        if (value instanceof Character) return "'" + value + "'";
        boolean isMap = value instanceof Map;
        if (!isMap && !(value instanceof Collection)) return String.valueOf(value);
        List<String> items = new ArrayList<>();
        if (isMap)
            for (Map.Entry<?, ?> each : ((Map<?, ?>) value).entrySet())
                items.add(show(each.getKey()) + "=" + show(each.getValue()));
        else
            for (Object each : (Collection<?>) value) items.add(show(each));
        return nameOf(value) + " (size " + items.size() + ") " + (isMap ? "{" : "[") + String.join(", ", items)
            + (isMap ? "}" : "]");
    }

    static void add(String name, Object value, String expected) {
        NAMED.put(name, value);
        ITEMS.addAll(Arrays.asList("@@" + name, value));
        EXPECTED.add(name + "\t" + expected);
    }

    static void add(String name, Object value) {
        add(name, value, show(value));
    }

    static <T extends Collection<Object>> T fill(T collection, int count) {
        for (int i = 0; i < count; i++) collection.add(i * 37 % 101);
        return collection;
    }

    static <T extends Map<Object, Object>> T fill(T map, int count) {
        for (int i = 0; i < count; i++) map.put("k" + i * 37 % 1009, i);
        return map;
    }

    /** Moves the start of a ring buffer, so that its contents wrap round. */
    static Queue<Object> turn(Queue<Object> queue) {
        for (int i = 0; i < 13; i++) queue.add(queue.remove());
        return queue;
    }

    static void addCollections(int size) {
        String suffix = " of " + size;
        List<Collection<Object>> collections = Arrays.asList(new ArrayList<>(), new LinkedList<>(), new Vector<>(),
            new Stack<>(), new CopyOnWriteArrayList<>(), new ArrayDeque<>(), new PriorityQueue<>(),
            new PriorityBlockingQueue<>(), new ArrayBlockingQueue<>(50), new LinkedBlockingQueue<>(),
            new LinkedBlockingDeque<>(), new ConcurrentLinkedQueue<>(), new HashSet<>(), new LinkedHashSet<>(),
            new TreeSet<>(), new ConcurrentSkipListSet<>(), new CopyOnWriteArraySet<>(), ConcurrentHashMap.newKeySet(),
            Collections.newSetFromMap(new IdentityHashMap<>()), Collections.synchronizedList(new ArrayList<>()),
            Collections.synchronizedSet(new HashSet<>()), Collections.checkedList(new LinkedList<>(), Object.class));
        for (Collection<Object> collection : collections) {
            fill(collection, size);
            if (size > 0 && collection instanceof Queue) turn((Queue<Object>) collection);
            add(nameOf(collection) + suffix, collection);
        }
        List<Map<Object, Object>> maps = Arrays.asList(new HashMap<>(), new LinkedHashMap<>(), new TreeMap<>(),
            new Hashtable<>(), new Properties(), new IdentityHashMap<>(), new ConcurrentHashMap<>(),
            new ConcurrentSkipListMap<>(), Collections.synchronizedMap(new TreeMap<>()));
        for (Map<Object, Object> map : maps) add(nameOf(map) + suffix, fill(map, size));
    }

    static void addViews() {
        List<Object> list = fill(new ArrayList<>(), 10);
        add("sublist", list.subList(2, 8).subList(1, 4));
        add("asList", Arrays.asList("a", null, "c"));
        add("unmodifiable list", Collections.unmodifiableList(Collections.synchronizedList(list)));
        add("unmodifiable set", Collections.unmodifiableSet(fill(new TreeSet<>(), 3)));
        add("unmodifiable map", Collections.unmodifiableMap(fill(new HashMap<>(), 3)));
        add("empty", Arrays.asList(Collections.emptyList(), Collections.emptySet(), Collections.emptyMap()));
        add("singletons",
            Arrays.asList(Collections.singletonList(null), Collections.singleton(1), Collections.singletonMap(1, 2)));
        for (Map<Object, Object> map :
            Arrays.<Map<Object, Object>>asList(new HashMap<>(), new TreeMap<>(), new ConcurrentHashMap<>())) {
            add("keys of " + nameOf(map), fill(map, 5).keySet());
            add("values of " + nameOf(map), map.values());
        }
    }

    static void addAwkwardMaps() {
        for (Map<Object, Object> map :
            Arrays.<Map<Object, Object>>asList(new HashMap<>(), new LinkedHashMap<>(), new ConcurrentHashMap<>())) {
            for (String key : colliding(4)) fill(map, 60).put(key, 0);
            add("tree bins in " + nameOf(map), map);
        }
        for (Map<Object, Object> map : Arrays.<Map<Object, Object>>asList(new HashMap<>(), new IdentityHashMap<>())) {
            map.put(null, "null key");
            map.put("null value", null);
            add("nulls in " + nameOf(map), map);
        }
        add("sparse", fill(new HashMap<>(1 << 17), 3));
        add("large", fill(new HashMap<>(), 1000));
        add("reversed", fill(new TreeMap<>(Collections.reverseOrder()), 300));
        add("uncounted", fill(new ConcurrentLinkedQueue<>(), 300));
        add("long chain", fill(new LinkedList<>(), 300));
        Map<Object, Object> recent = fill(new LinkedHashMap<>(16, 0.75f, true), 5);
        recent.get("k0");
        add("access order", recent);
        Map<Color, Object> colors = new EnumMap<>(Color.class);
        colors.put(Color.BLUE, null);
        colors.put(Color.RED, 1L);
        add("enum map", colors);
        add("enum set", EnumSet.of(Color.GREEN, Color.BLUE));
    }

    /** The order of Set.of and Map.of changes from run to run, so the test sorts those. */
    static void addImmutables() throws ReflectiveOperationException {
        for (int size : new int[] {0, 1, 2, 5}) {
            Map<Object, Object> map = fill(new HashMap<>(), size);
            Object elements = map.values().toArray();
            add("List.of " + size, List.class.getMethod("of", Object[].class).invoke(null, elements));
            add("unordered Set.of " + size, Set.class.getMethod("of", Object[].class).invoke(null, elements));
            add("unordered Map.of " + size, Map.class.getMethod("copyOf", Map.class).invoke(null, map));
        }
        add("sublist of List.of", ((List<?>) NAMED.get("List.of 5")).subList(1, 3));
    }

    static void addNumbers() {
        add("boxes", Arrays.asList(true, (byte) -1, 'x', (short) -300, 7, Long.MIN_VALUE, 0.1f, 1e-5, Color.GREEN));
        for (String text : "0 -1 4294967296 1000000000000000000 -170141183460469231731687303715884105728".split(" "))
            add("BigInteger " + text, new BigInteger(text));
        for (String text : ("0 0.00 0E+3 12.50 -0.001 0.000001 0.0000001 1E+3 1.23E+7 -9223372036854775808"
                 + " 123456789012345678901234567890.123 1.5E-400")
                               .split(" "))
            add("BigDecimal " + text, new BigDecimal(text));
        add("UUID", UUID.fromString("f23e4567-089b-12d3-a456-026614174000"));
    }

    static void addAsTheirText(Object... values) {
        for (Object value : values) add(value.getClass().getSimpleName() + " " + NAMED.size(), value, value.toString());
    }

    static void addTimes() {
        Random random = new Random(1);
        for (long span : new long[] {1, 100_000, 4_000_000_000L, 400_000_000_000L, 1L << 50}) {
            for (int unit : new int[] {1, 1000, 1_000_000, 1_000_000_000}) {
                Instant instant = Instant.ofEpochSecond(random.nextLong() % span, random.nextInt() / unit * unit);
                addAsTheirText(
                    instant, instant.atOffset(ZoneOffset.ofHours(-3)), Duration.between(Instant.EPOCH, instant));
            }
        }
        LocalDateTime leap = LocalDateTime.of(2024, 2, 29, 9, 5);
        addAsTheirText(leap, leap.toLocalDate(), leap.toLocalTime(), leap.atZone(ZoneId.of("Europe/Paris")),
            leap.atZone(ZoneOffset.UTC), leap.toInstant(ZoneOffset.UTC), OffsetTime.MAX, Instant.MIN, Instant.MAX,
            LocalDate.of(-1, 1, 1), Year.of(-5), YearMonth.of(33, 4), MonthDay.of(2, 29), Period.ZERO,
            Period.of(1, 0, -3), Duration.ZERO, Duration.ofMinutes(-61), Duration.ofMillis(-60_500), ZoneId.of("UTC"));
        Clock fixed = Clock.fixed(Instant.EPOCH, ZoneId.of("Asia/Tokyo"));
        addAsTheirText(Clock.systemUTC(), fixed, Clock.offset(fixed, Duration.ofHours(-2)),
            Clock.tick(fixed, Duration.ofMillis(1500)), JapaneseDate.from(leap), JapaneseDate.of(1989, 1, 7),
            HijrahDate.from(leap), MinguoDate.from(leap), MinguoDate.of(0, 1, 2), ThaiBuddhistDate.from(leap),
            ThaiBuddhistDate.of(-3, 1, 2), MinguoDate.from(leap).atTime(LocalTime.NOON).atZone(fixed.getZone()));
        TimeZone.setDefault(TimeZone.getTimeZone("America/St_Johns"));
        add("Date", new Date(-1), "Date[1969-12-31T20:29:59.999-03:30]");
        add("last of winter", new Date(1710048599000L), "Date[2024-03-10T01:59:59-03:30]");
        add("first of summer", new Date(1710048600000L), "Date[2024-03-10T03:00:00-02:30]");
        add("past the zone's table", new Date(32503680000000L), "Date[2999-12-31T20:30:00-03:30]");
        for (String change : new String[] {"2500-03-14T05:30:00Z", "2500-11-07T04:30:00Z"}) {
            for (Instant instant : new Instant[] {Instant.parse(change).minusSeconds(1), Instant.parse(change)}) {
                String text = DateTimeFormatter.ISO_OFFSET_DATE_TIME.format(instant.atZone(ZoneId.systemDefault()));
                add("by the rules " + instant, Date.from(instant), "Date[" + text + "]");
            }
        }
        add("day", java.sql.Date.valueOf("2024-02-29"), "Date[2024-02-29T00:00:00-03:30]");
        add("Timestamp", java.sql.Timestamp.valueOf("2024-02-29 23:59:00.000001"),
            "Timestamp[2024-02-29T23:59:00.000001-03:30]");
    }

    static void addAddresses() throws java.io.IOException {
        URI base = URI.create("https://me@example.org:8/a/b?q=1#f");
        InetAddress four = InetAddress.getByAddress("name", new byte[] {(byte) 192, 0, 2, 1});
        addAsTheirText(base, base.toURL(), URI.create("mailto:me@example.org"), URI.create("file:///a").toURL(), four,
            InetAddress.getByName("2001:db8::ff01"), Inet6Address.getByAddress(null, new byte[16], 3),
            new InetSocketAddress(four, 80));
        add("empty URI", URI.create(""), "URI \"\"");
        add("resolved URI", base.resolve("../c?x#y"), "https://me@example.org:8/c?x#y");
        add("unresolved address", InetSocketAddress.createUnresolved("name", 1), "name/<unresolved>:1");
        add("Path", Paths.get("/a", "b"), "Path[/a/b]");
    }

    static void addOthers() {
        add("text", "Latin \u00e9, wide \u4e16, pair \ud83d\ude00");
        add("escapes", "\"\\\n\0\u001b[0m\ud800\u202e", "\"\\\"\\\\\\n\\u0000\\u001b[0m\\ud800\\u202e\"");
        add("builder", new StringBuilder(100).append("caf\u00e9"), "StringBuilder \"caf\u00e9\"");
        add("wide buffer", new StringBuffer("\u4e16\ud83d\ude00"), "StringBuffer \"\u4e16\ud83d\ude00\"");
        add("optionals", Arrays.asList(Optional.of(1), Optional.empty(), OptionalInt.of(0), OptionalLong.empty()));
        LongAdder adder = new LongAdder();
        adder.add(5);
        add("atomics",
            new Object[] {
                new AtomicInteger(1), new AtomicLong(2), new AtomicBoolean(true), new AtomicReference<>("a"), adder},
            "Object[5] {AtomicInteger[1], AtomicLong[2], AtomicBoolean[true], AtomicReference[\"a\"], LongAdder[5]}");
        add("classes", new Class<?>[] {String.class, int.class, long[][].class, Map.Entry.class},
            "Class[4] {java.lang.String.class, int.class, long[][].class, java.util.Map$Entry.class}");
        add("arrays", new Object[] {new int[][] {{1}, {}}, new char[] {'\''}, new double[] {-0.0}, new byte[] {-1}},
            "Object[4] {int[2][] {int[1] {1}, int[0] {}}, char[1] {'\\''}, double[1] {-0.0}, byte[1] {-1}}");
        add("thread", new Thread("idle"), "Thread@ # \"idle\"");
        add("throwable", new IllegalStateException("outer", new Error()),
            "IllegalStateException@: \"outer\", caused by Error@");
        add("wrapped", new java.lang.reflect.InvocationTargetException(new Error("inner")),
            "InvocationTargetException@ {target=Error@: \"inner\"}");
        add("null pointer", new NullPointerException(), "NullPointerException@");
        add("own exception", new Refusal(), "Values$Refusal@ {code=7}");
        add("own collection", fill(new Bounded(), 1), "Values$Bounded (size 1) [0] {most=3}");
        add("file", new File("/a b"), "File[\"/a b\"]");
        List<Object> cycle = new ArrayList<>();
        cycle.add(cycle);
        add("cycle", cycle, "ArrayList (size 1) [ArrayList@]");
        add("plain", new AbstractMap.SimpleEntry<>(1, new Object()), "AbstractMap$SimpleEntry@ {key=1, value=Object@}");
    }

    static void ready() {}

    public static void main(String[] arguments) throws Exception {
        for (int size : new int[] {0, 1, 40}) addCollections(size);
        addViews();
        addAwkwardMaps();
        if (!System.getProperty("java.version").startsWith("1.")) addImmutables();
        addNumbers();
        addTimes();
        addAddresses();
        addOthers();
        all = ITEMS.toArray();
        try (PrintStream out = new PrintStream("expected.txt", "UTF-8")) {
            EXPECTED.forEach(out::println);
        }
        ready();
        Stage.serve();
    }
}
