import java.io.ByteArrayOutputStream;
import java.io.InputStream;
import java.lang.ref.PhantomReference;
import java.lang.ref.ReferenceQueue;
import java.lang.ref.SoftReference;
import java.lang.ref.WeakReference;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.IntSupplier;

/** A heap whose every holder is known. Each kind of root holds one object of a class named after it. */
public class Leaks {
    static final class ByInterpreted {}

    static final class ByCompiled {}

    static final class ByOperand {}

    static final class ByJniGlobal {}

    static final class ByVirtual {}

    static final class ByCompiledVirtual {}

    static final class OnlySoft {}

    static final class OnlyWeak {}

    static final class Overwritten {}

    static final class Garbage {}

    static final class Shared { final byte[] payload = new byte[300_000]; }

    static class Values {
        static long counter = -5;
        boolean flag = true;
        byte small = -2;
        char letter = 'é';
        short medium = -300;
        float real = 1.5f;
    }

    static final class Entry extends Values {
        final int number;
        final long wide;
        final double precise;
        final String text;

        Entry(int number) {
            this.number = number;
            wide = (long) number << 33;
            precise = number / 3.0;
            text = "entry " + number;
        }
    }

    static final class Link {
        Link next;
        Object content;
    }

    static final class Tail {}

    static final class Finalizable {
        final byte[] buffer = new byte[10_000];

        @Override
        @SuppressWarnings({"deprecation", "removal"})
        protected void finalize() {
            sink = this;
        }
    }

    /** Loaded by a loader of its own, which only an instance keeps alive. */
    public static final class Plugin { static final byte[] BALLAST = new byte[700_000]; }

    static final class Isolating extends ClassLoader {
        Isolating() {
            super(null);
        }

        Class<?> define(String name) throws Exception {
            ByteArrayOutputStream bytes = new ByteArrayOutputStream();
            try (InputStream input = Leaks.class.getResourceAsStream(name + ".class")) {
                for (int next; (next = input.read()) >= 0;) bytes.write(next);
            }
            return defineClass(name, bytes.toByteArray(), 0, bytes.size());
        }
    }

    static final Map<Integer, Entry> CACHE = new HashMap<>();
    static final List<Object> ARRAYS = new ArrayList<>();
    static final Finalizable[] POOL = new Finalizable[10];
    static final Map<Object, Object> WEAK_KEYS = new java.util.WeakHashMap<>();
    static final List<Object> KEYS = new ArrayList<>();
    static final Link LEFT = new Link();
    static final Link RIGHT = new Link();
    static final Link CHAIN = new Link();
    static Object plugin;
    static Object soft;
    static Object weak;
    static Object phantom;
    static IntSupplier lambda;
    static volatile Object sink;

    static int rest(boolean forGood) {
        if (forGood) Stage.parkForever();
        return 0;
    }

    static void use(Object object, int unused) {
        sink = object;
        sink = null;
    }

    static void interpreted() {
        Object held = new ByInterpreted();
        // The slot is used again on one branch only, so its old content is dead although it may still be there.
        {
            Object overwritten = new Overwritten();
            use(overwritten, 0);
        }
        if (held == sink) {
            int number = 1;
            use(null, number);
        }
        use(new ByOperand(), rest(true));
        use(held, 0);
    }

    static void compiledRoot(int kind, boolean forGood) {
        Object held = kind == 0 ? new ByCompiled() : new ByCompiledVirtual();
        use(held, 0);
        rest(forGood);
        use(held, 0);
    }

    static void startVirtual(Runnable task) throws Exception {
        Stage.await((Thread) Thread.class.getMethod("startVirtualThread", Runnable.class).invoke(null, task),
            Thread.State.WAITING);
    }

    static void fillFrames() throws Exception {
        Stage.start("interpreted", Thread.State.WAITING, Leaks::interpreted);
        for (int i = 0; i < 20_000; i++) compiledRoot(i & 1, false);
        Stage.start("compiled", Thread.State.WAITING, () -> compiledRoot(0, true));
        if (System.getProperty("java.specification.version").matches("1\\.8|1\\d")) return;
        startVirtual(() -> compiledRoot(1, true));
        startVirtual(() -> {
            Object held = new ByVirtual();
            use(held, rest(true));
        });
    }

    static void fillStatics() throws Exception {
        for (int i = 0; i < 30_000; i++) CACHE.put(i, new Entry(i));
        long[] longs = new long[330_000];
        for (int i = 0; i < longs.length; i++) longs[i] = (long) i * i - 7;
        Object[] objects = new Object[140_000];
        objects[139_999] = "last";
        Object[] small = {new boolean[] {true}, new char[] {'é', '線'}, new short[] {-1, 2}, new int[][] {{3}, {}},
            new float[] {0.5f}, new double[] {-2.5}, new String[0]};
        ARRAYS.add(longs);
        ARRAYS.add(objects);
        ARRAYS.add(small);
        for (int i = 0; i < POOL.length; i++) POOL[i] = new Finalizable();
        for (int i = 0; i < 2000; i++) KEYS.add(new Object());
        for (Object key : KEYS) WEAK_KEYS.put(key, new short[4]);
        LEFT.content = RIGHT.content = new Shared();
        Link last = CHAIN;
        for (int i = 0; i < 20_000; i++) last = last.next = new Link();
        last.content = new Tail();
        plugin = new Isolating().define("Leaks$Plugin").getConstructor().newInstance();
        int captured = CACHE.size();
        lambda = () -> captured;
        Natives.keepGlobally(new ByJniGlobal());
    }

    static void makeGarbage() {
        soft = new SoftReference<>(new OnlySoft());
        weak = new WeakReference<>(new OnlyWeak());
        phantom = new PhantomReference<>(new OnlyWeak(), new ReferenceQueue<>());
        for (int i = 0; i < 1000; i++) use(new Garbage(), 0);
    }

    static void unloadClasses() throws Exception {
        List<Object> old = new ArrayList<>();
        for (int i = 0; i < 300; i++) {
            old.add(new Isolating().define("Leaks$Values").getDeclaredConstructors());
            java.lang.reflect.Constructor<?> make = new Isolating().define("Leaks$Link").getDeclaredConstructor();
            make.setAccessible(true);
            old.add(make.newInstance());
            CACHE.put(-i - 1, new Entry(i));
        }
        System.gc();
        use(old, 0);
    }

    public static void main(String[] args) throws Exception {
        fillStatics();
        fillFrames();
        if (args.length > 0) {
            unloadClasses();
        } else {
            System.gc();
            makeGarbage();
        }
        Stage.serve();
    }
}
