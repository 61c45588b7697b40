import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.locks.LockSupport;

/** Threads that rest in frames whose locals have known values. The argument is how often each runs beforehand. */
public final class Locals {
    static class Base {
        byte small;
        long wide;
        Object link;
    }

    /** The JVM lays these fields out in another order than they are declared in, and among those of the base. */
    static final class Point extends Base {
        char letter;
        double real;
        int x, y;
        String label;
    }

    static final class Pair {
        final int left, right;

        Pair(int left, int right) {
            this.left = left;
            this.right = right;
        }
    }

    private static final Object GATE = new Object();
    private static final Locals INSTANCE = new Locals();
    static volatile boolean isArmed;
    private static volatile long sink;
    private static volatile int seven = 7;

    private final int serial = Integer.parseInt("42");

    /** The tests keep this one from being compiled, so that its callers stay as they were compiled. */
    static void rest() {
        while (isArmed) LockSupport.park();
    }

    long kinds(boolean z, byte b, char c, short s, int i, long j, float f, double d, String text, int[] numbers) {
        int dead = i + 1;
        sink = dead;
        long product = j * i;
        double half = d / 2;
        Object nothing = null;
        List<String> list = new ArrayList<>(Arrays.asList(text, "two"));
        long result = inlined(i * 2, f + 1);
        return result + (z ? b : c) + s + i + j + (long) f + (long) d + text.length() + numbers.length + product
            + (long) half + (nothing == null ? 1 : 0) + list.size() + serial;
    }

    static long inlined(int twice, float more) {
        rest();
        return twice + (long) more;
    }

    static long constants() {
        int small = -5;
        long big = 0x123456789abcdefL, negative = -2;
        float third = 0.33f;
        double pi = Math.PI;
        String literal = "constant";
        rest();
        return small + big + negative + (long) third + (long) pi + literal.length();
    }

    static long replaced(int seed) {
        Point point = new Point();
        point.small = (byte) -seed;
        point.wide = seed * 10000000000L;
        point.letter = 'p';
        point.real = seed / 2.0;
        point.x = seed;
        point.y = seed + 1;
        point.label = "label";
        Point same = point;
        long[] longs = {seed, -1};
        rest();
        return point.small + point.wide + point.letter + (long) point.real + same.x + point.y + point.label.length()
            + longs[0] + longs[1];
    }

    /** From JDK 23 on, both allocations are replaced, and a selector tells which was made. */
    static long merged(int seed) {
        Pair pair = seed % 2 == 0 ? new Pair(seed, 100) : new Pair(200, seed);
        int sum = pair.left + pair.right;
        rest();
        return seven < 0 ? pair.hashCode() : sum;
    }

    /** C1 keeps its values in registers while it waits for a monitor, and a stub saves them. */
    static double blocked(int i, long j, float f, double d, String text) {
        int sum = i + 1;
        double scaled = d * 4;
        float shifted = f + 2;
        synchronized (GATE) {
            return sum + scaled + shifted + j + text.length();
        }
    }

    /**
     * The branch is new to compiled code, which gives way to the interpreter and fills in a zero for what it dropped.
     */
    static long deoptimized(int seed) {
        int dropped = seed * 11;
        sink = dropped;
        int kept = seed - 7;
        if (isArmed) rest();
        return kept;
    }

    static void cold() {
        int zero = 0;
        Object none = null;
        {
            String ended = "out of scope";
            sink = ended.length() + zero + (none == null ? 0 : 1);
        }
        rest();
    }

    static void callKinds() {
        sink = INSTANCE.kinds(seven > 0, (byte) -seven, (char) ('a' + seven), (short) (-1000 * seven), seven * 100000,
            seven * 10000000000L, seven / 4f, seven / 8.0, "text" + seven, new int[] {seven, 8, 9});
    }

    static void callBlocked() {
        sink = (long) blocked(seven, seven * 10000000000L, seven / 4f, seven / 8.0, "text" + seven);
    }

    /** Never ends once armed. It has a safepoint at the end of each round. */
    static void spin(int i, long j, float f, double d, String text) {
        long rounds = 0;
        float sameFloat = f;
        double sameDouble = d;
        do {
            rounds++;
            sameFloat = f - sameFloat + f;
            sameDouble = d - sameDouble + d;
        } while (isArmed || rounds < 5);
        sink = i + j + (long) sameFloat + (long) sameDouble + text.length() + rounds;
    }

    static void callSpin() {
        spin(seven, seven * 10000000000L, seven / 4f, seven / 8.0, "text" + seven);
    }

    /** With the serial collector, C2 leaves no safepoint in this loop. */
    static void hog(int rounds) {
        long value = seven;
        for (int i = 0; i < rounds; i++) value = (Long.MAX_VALUE / (value | 1) + i) % 1000003 % (i | 1) % 65537;
        sink = value;
    }

    private static void startVirtual(String name, Thread.State state, Stage.Action action) throws Exception {
        Object builder = Thread.class.getMethod("ofVirtual").invoke(null);
        Class<?> type = Class.forName("java.lang.Thread$Builder");
        type.getMethod("name", String.class).invoke(builder, name);
        Stage.await((Thread) type.getMethod("start", Runnable.class).invoke(builder, Stage.unchecked(action)), state);
    }

    /** A class's initializer pins the thread that runs it. */
    static final class Pin {
        static {
            callKinds();
        }
    }

    private static void startResting() throws Exception {
        String[] names = {"kinds", "constants", "replaced", "merged odd", "merged even", "deoptimized", "cold"};
        Stage.Action[] actions = {Locals::callKinds, Locals::constants,
            ()
                -> replaced(seven),
            () -> merged(seven), () -> merged(seven + 1), () -> deoptimized(seven), Locals::cold};
        boolean hasVirtual = System.getProperty("java.specification.version").matches("[2-9][0-9]");
        for (int i = 0; i < names.length; i++) {
            Stage.start(names[i], Thread.State.WAITING, actions[i]);
            if (hasVirtual) startVirtual("unmounted " + names[i], Thread.State.WAITING, actions[i]);
        }
        if (hasVirtual) startVirtual("mounted kinds", Thread.State.WAITING, Pin::new);
        Stage.start("gatekeeper", Thread.State.WAITING, () -> {
            synchronized (GATE) {
                Stage.parkForever();
    }
});
Stage.start("blocked", Thread.State.BLOCKED, Locals::callBlocked);
}

/** The spinner gets to a safepoint and stays there, as the hog keeps the collection from starting. */
private static void holdUpSafepoint() throws Exception {
    Stage.start("spin", Locals::callSpin);
    Stage.start("hog", () -> hog(Integer.MAX_VALUE - seven));
    System.out.println("READY");
    while (System.in.read() >= 0) System.gc();
}

public static void main(String[] arguments) throws Exception {
    boolean spins = arguments.length > 1;
    for (int round = Integer.parseInt(arguments[0]); round > 0; round--) {
        if (spins) {
            callSpin();
            hog(20);
            continue;
        }
        callKinds();
        callBlocked();
        sink = constants() + replaced(round) + merged(round) + deoptimized(round);
    }
    isArmed = true;
    if (spins) holdUpSafepoint();
    startResting();
    Stage.serve();
}
}
