import java.net.URL;
import java.net.URLClassLoader;
import java.util.*;
import java.util.concurrent.locks.LockSupport;

/** Threads that rest where names have several possible meanings. */
public final class Scopes {
    interface Limits {
        int MOST = 64;
    }

    /** Loaded, and never initialized. */
    static final class Idle implements Limits { static int counter = 5; }

    /** Two other loaders define this. */
    public static final class Twin { public static int copy; }

    /** Thread has a private field `name`, which is not in scope here. */
    final class Worker extends Thread {
        final int level = 2;

        Worker() {
            super("worker");
        }

        @Override
        public void run() {
            String captured = name + " captured";
            new Runnable() {
                final int level = 3;

                @Override
                public void run() {
                    int shadowed = level + Worker.this.level + captured.length() * 0;
                    rest(shadowed);
                }
            }.run();
        }
    }

    static final Map<String, List<Integer>> TABLE = new TreeMap<>(Collections.singletonMap("k", Arrays.asList(1, 2)));
    static final List<Object> KEPT = new ArrayList<>();
    static final List<Object> ARRAYS = new ArrayList<>();
    static final String LONG = String.join("", Collections.nCopies(1000, "0123456789"));
    static final int[] MANY = new int[1_000_000];
    static Twin[] twins;
    static int shadowed = -1;
    String name = "outer";
    final int level = 1;

    static void rest(int argument) {
        while (true) LockSupport.park();
    }

    public static void main(String[] arguments) throws Exception {
        KEPT.add(Idle.class);
        Twin.copy = 3;
        URL[] path = {Scopes.class.getProtectionDomain().getCodeSource().getLocation()};
        for (int copy = 1; copy <= 2; copy++) {
            Class<?> twin = new URLClassLoader(path, null).loadClass("Scopes$Twin");
            twin.getField("copy").set(null, copy);
            KEPT.add(twin);
            ARRAYS.add(java.lang.reflect.Array.newInstance(twin, 0));
        }
        Thread worker = new Scopes().new Worker();
        worker.setDaemon(true);
        worker.start();
        Stage.await(worker, Thread.State.WAITING);
        Stage.start("twin 1", Thread.State.WAITING, () -> rest(1));
        Stage.start("twin 2", Thread.State.WAITING, () -> rest(2));
        Stage.serve();
    }
}
