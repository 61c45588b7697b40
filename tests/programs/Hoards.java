import java.lang.ref.SoftReference;
import java.util.ArrayList;
import java.util.List;

/** Each argument, and then each line of input, names a method here that uses the heap. */
public class Hoards {
    static final class Session {
        final Session earlier;
        final byte[] state = new byte[2000];

        Session(Session earlier) {
            this.earlier = earlier;
        }
    }

    static final class Registry {
        final String password = new StringBuilder("hunter").append(2).toString();
        final int port = 5432;
        Session latest;
    }

    static final Registry REGISTRY = new Registry();
    static final List<Object> CACHE = new ArrayList<>();

    static void add(int count) {
        for (int i = 0; i < count; i++) REGISTRY.latest = new Session(REGISTRY.latest);
    }

    static void some() {
        add(2000);
    }

    /** Gives back just enough to go on. */
    static void fill() {
        try {
            add(Integer.MAX_VALUE);
        } catch (OutOfMemoryError e) {
            for (int i = 0; i < 1500; i++) REGISTRY.latest = REGISTRY.latest.earlier;
        }
    }

    /** Up to where it is full, with no error yet. */
    static void nearlyFill() {
        add((int) (Runtime.getRuntime().maxMemory() * 0.87 / 2040));
        System.gc();
    }

    static void halfFill() {
        add((int) (Runtime.getRuntime().maxMemory() * 0.55 / 2040));
    }

    static void askTooMuch() {
        try {
            CACHE.add(new long[Integer.MAX_VALUE]);
        } catch (OutOfMemoryError e) {
            CACHE.add(e);
        }
    }

    static void askForTheWholeHeap() {
        CACHE.add(new byte[(int) Runtime.getRuntime().maxMemory()]);
    }

    static void drop() {
        REGISTRY.latest = null;
    }

    static void cacheSoftly() {
        for (long left = Runtime.getRuntime().maxMemory() * 88 / 100; left > 0; left -= 20_000)
            CACHE.add(new SoftReference<>(new byte[20_000]));
        System.gc();
    }

    public static void main(String[] args) throws Exception {
        Troubles.play(Hoards.class, args);
    }
}
