import java.util.*;

/** What the expressions under test can use. A generated subclass, Subject, holds the expressions themselves. */
class Scenery {
    interface Named {
        String PREFIX = "named ";

        default String name() {
            return PREFIX + getClass().getName();
        }

        static int version() {
            return 3;
        }
    }

    static class Base implements Named {
        static int made;
        int hidden = 1;
        private final String secret = "base";

        String who() {
            return "base";
        }

        String take(Object value) {
            return "Object";
        }

        Base self() {
            return this;
        }
    }

    static class Derived extends Base {
        long hidden = 2;

        @Override
        String who() {
            return "derived";
        }

        String take(String value) {
            return "String";
        }

        @Override
        Derived self() {
            return this;
        }
    }

    static final class Cell {
        int value;

        Cell(int value) {
            this.value = value;
        }

        @Override
        public String toString() {
            return "cell " + value;
        }
    }

    /** Nothing loads this before an expression names it. */
    static final class Late {
        static final int[] TABLE = {4, 5, 6};
    }

    /** Not loaded at first, unlike the JDK's class of this name. */
    static final class Timer { static final Object ORIGIN = "nested"; }

    class Inner {
        final int start;

        Inner(int offset) {
            start = field + offset;
        }
    }

    static final class Order {
        final String customer;
        final int total;
        final List<String> items;

        Order(String customer, int total, String... items) {
            this.customer = customer;
            this.total = total;
            this.items = List.of(items);
        }

        String customer() {
            return customer;
        }

        int total() {
            return total;
        }

        @Override
        public String toString() {
            return customer + total;
        }
    }

    enum Color { RED, GREEN }

    record Pair(int left, String right) {}

    static final Object LOADED = java.util.Timer.class;
    static long shared = 5;
    int field = 11;
    Base base = new Derived();
    Derived derived = new Derived();
    Base nobody;
    Object anything = "a string";
    List<String> words = new ArrayList<>(List.of("one", "two"));
    Map<String, Integer> ages = new HashMap<>(Map.of("ann", 300));
    List<Integer> numbers = new ArrayList<>(List.of(5, 1, 0));
    int[][] grid = {{1, 2}, {3}};

    String who() {
        return "scenery";
    }

    static String task(Runnable task) {
        task.run();
        return "Runnable";
    }

    static String task(java.util.function.Supplier<?> task) {
        return "Supplier " + task.get();
    }

    static int count(Object... values) {
        return values == null ? -1 : values.length;
    }

    static long total(long... values) {
        return Arrays.stream(values).sum();
    }

    // clang-format off
    static String kind(boolean value) { return "boolean:" + value; }
    static String kind(byte value) { return "byte:" + value; }
    static String kind(short value) { return "short:" + value; }
    static String kind(char value) { return "char:" + value; }
    static String kind(int value) { return "int:" + value; }
    static String kind(long value) { return "long:" + value; }
    static String kind(float value) { return "float:" + value; }
    static String kind(double value) { return "double:" + value; }
    static String kind(String value) { return "String:" + value; }
    static String kind(Object value) { return (value == null ? null : value.getClass().getSimpleName()) + ":" + value; }

    static String loose(long value) { return "long"; }
    static String loose(Double value) { return "Double"; }
    static String loose(CharSequence value) { return "CharSequence"; }
    static String loose(Object... values) { return "Object..."; }

    static String pair(int left, int right) { return "int, int"; }
    static String pair(long left, float right) { return "long, float"; }
    static String pair(double left, double right) { return "double, double"; }

    static String many(int... values) { return "int..."; }
    static String many(long... values) { return "long..."; }
    static String many(String first, Object... rest) { return "String, Object..."; }
    static String many(String first, String... rest) { return "String, String..."; }
    // clang-format on

    /** Only ASCII that needs no quoting is left. */
    static String plain(String text) {
        StringBuilder out = new StringBuilder();
        for (char unit : text.toCharArray())
            out.append(unit >= ' ' && unit < 127 && "\"\\<".indexOf(unit) < 0 ? "" + unit
                                                                              : "<" + Integer.toHexString(unit) + ">");
        return out.toString();
    }

    static void report(String text) {
        System.out.println(plain(text));
    }
}
