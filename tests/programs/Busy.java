import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.util.concurrent.atomic.AtomicLong;

/**
 * Threads that run flat out through a fixed call graph and check their own results. Each method has one caller, named
 * in CALLERS of the tests. The work takes in every kind of call, allocation, locks, exceptions and null checks that
 * trap.
 */
public class Busy {
    interface Mixer {
        int mix(int value);
    }

    static final class Adder implements Mixer {
        @Override
        public int mix(int value) {
            return value + 7;
        }
    }

    static final class Shifter implements Mixer {
        @Override
        public int mix(int value) {
            return value << 1 ^ value;
        }
    }

    static final class Negater implements Mixer {
        @Override
        public int mix(int value) {
            return -value;
        }
    }

    static final class Box {
        Object content;
        int[] numbers = new int[40];
    }

    static final class Expected extends RuntimeException { private static final long serialVersionUID = 1; }

    static final Mixer[] MIXERS = {new Adder(), new Shifter(), new Negater()};
    static final Expected EXPECTED = new Expected();
    static final AtomicLong ROUNDS = new AtomicLong();
    static final AtomicLong LOOPING = new AtomicLong();
    static final AtomicLong WRONG = new AtomicLong();
    static boolean throwing;
    static boolean yielding;
    static volatile boolean collecting;

    final Box box = new Box();

    static int dispatch(int value) {
        for (Mixer mixer : MIXERS) value = mixer.mix(value);
        return value;
    }

    static long manyArguments(int a, long b, int c, int d, int e, int f, int g, long h, double i) {
        return a + b + c + d + e + f + g + h + (long) i;
    }

    static int recurse(int depth, int value) {
        return depth == 0 ? value : recurse(depth - 1, value * 3) + 1;
    }

    synchronized int locked(int value) {
        Box fresh = new Box();
        System.arraycopy(box.numbers, 0, fresh.numbers, 1, 30 + (value & 7));
        box.content = fresh;
        return value + fresh.numbers[3];
    }

    static int mayTrap(Box box) {
        return box.numbers.length;
    }

    static void fail() {
        throw EXPECTED;
    }

    int catching(int value) {
        try {
            if ((value & 1) == 0) fail();
            return mayTrap((value & 63) == 1 ? null : box);
        } catch (Expected | NullPointerException e) {
            return 1;
        }
    }

    static void giveWay(int depth) {
        if (depth == 0)
            Thread.yield();
        else
            giveWay(depth - 1);
    }

    int work(int value) {
        int result = dispatch(value) + recurse(3, value) + locked(value) + Natives.twice(value);
        result += (int) manyArguments(value, 1, 2, 3, 4, 5, 6, 7, Math.sqrt(value));
        if (System.nanoTime() == 0) result++;
        if (yielding) giveWay(value & 15);
        return throwing ? result + catching(value) : result;
    }

    int round() {
        int sum = 0;
        for (int value = 0; value < 256; value++) sum = sum * 31 + work(value);
        return sum;
    }

    void loop() {
        LOOPING.incrementAndGet();
        for (int expected = round();; ROUNDS.incrementAndGet()) {
            if (round() != expected) WRONG.incrementAndGet();
            if (collecting) System.gc();
        }
    }

    /** Arguments: platform threads, virtual threads, rounds to run before READY, and "throwing" if they are to. */
    public static void main(String[] args) throws Exception {
        throwing = args.length > 3;
        yielding = Integer.parseInt(args[1]) > 0;
        for (int i = 0; i < Integer.parseInt(args[0]); i++) Stage.start("busy-" + i, new Busy()::loop);
        for (int i = 0; i < Integer.parseInt(args[1]); i++) {
            Object thread = Thread.class.getMethod("startVirtualThread", Runnable.class)
                                .invoke(null, Stage.unchecked(new Busy()::loop));
            ((Thread) thread).setName("busy-virtual-" + i);
        }
        while (ROUNDS.get() < Integer.parseInt(args[2]) || LOOPING.get() < Integer.parseInt(args[0])) Thread.sleep(5);
        collecting = Boolean.getBoolean("collecting");
        if (Boolean.getBoolean("safepoints"))
            Stage.start("dumper", () -> {
                for (;; Thread.sleep(5)) Thread.getAllStackTraces();
            });
        System.out.println("READY");
        BufferedReader input = new BufferedReader(new InputStreamReader(System.in, "UTF-8"));
        while (input.readLine() != null) System.out.println(ROUNDS.get() + " " + WRONG.get());
    }
}
