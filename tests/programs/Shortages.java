import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Timer;
import java.util.TimerTask;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.LinkedBlockingQueue;

/** Runs into the JVM's limits, or only near them. Each argument, and each line of input, names a scene. */
public final class Shortages {
    static final List<Object> KEPT = new ArrayList<>();
    static final List<Object> SESSIONS = new ArrayList<>();
    static final List<Object> CLIENTS = new ArrayList<>();
    static final URL[] HERE = {Shortages.class.getProtectionDomain().getCodeSource().getLocation()};
    static final ExecutorService[] SHARDS = new ExecutorService[256];
    static volatile Object sink;

    public static final class Plugin implements Runnable {
        Object[] parts;

        public void run() {
            fill();
        }

        void fill() {
            parts = new Object[] {new int[1], new long[2], new byte[3], new char[4], new short[5], new double[6]};
        }
    }

    static final class Client {
        final BlockingQueue<String> outbox = new LinkedBlockingQueue<>();

        void send() throws InterruptedException {
            while (true) sink = outbox.take();
        }
    }

    static void untilError(Stage.Action step) throws Exception {
        try {
            while (true) step.run();
        } catch (OutOfMemoryError expected) {
            if (KEPT.size() > 0 && KEPT.get(0).getClass().isArray()) KEPT.remove(0); /* Printing needs some heap. */
            System.err.println(expected.getMessage());
        }
    }

    static Class<?> loadPlugin() throws ClassNotFoundException {
        return new URLClassLoader(HERE, null).loadClass("Shortages$Plugin");
    }

    static void run(String scene) throws Exception {
        switch (scene) {
            case "humongous":
                untilError(() -> KEPT.add(new byte[2 << 20]));
                break;
            case "direct":
                untilError(() -> KEPT.add(ByteBuffer.allocateDirect(1 << 20)));
                break;
            case "smallDirect":
                untilError(() -> KEPT.add(ByteBuffer.allocateDirect(1 << 10)));
                break;
            case "loaders":
                untilError(() -> KEPT.add(loadPlugin()));
                break;
            case "threads":
                untilError(() -> Stage.start("request", Stage::parkForever));
                break;
            case "longArray":
                untilError(() -> sink = new byte[Integer.MAX_VALUE]);
                break;
            case "hugeArray":
                untilError(() -> sink = new byte[1 << 30]);
                break;
            case "directGarbage":
                for (int i = 0; i < 16; i++) ByteBuffer.allocateDirect(1 << 20);
                break;
            case "touch":
                for (int i = 0; i < 100; i++) KEPT.add(ByteBuffer.allocateDirect(1 << 20));
                break;
            case "compile":
                compile();
                break;
            case "timers":
                timers();
                break;
            case "executors":
                executors();
                break;
            case "shards":
                shards();
                break;
            case "httpClients":
                httpClients();
                break;
            case "lanes":
                lanes();
                break;
            case "growingLanes":
                growingLanes();
                break;
            case "directChunks":
                directChunks();
                break;
            case "clients":
                clients();
                break;
            case "pool":
                pool();
                break;
            case "drop":
                KEPT.clear();
                System.gc();
                break;
            case "forget":
                forget();
                break;
            default:
                throw new IllegalArgumentException(scene);
        }
    }

    static void compile() throws Exception {
        for (int i = 0; i < 2500; i++) {
            Runnable plugin = (Runnable) loadPlugin().getConstructor().newInstance();
            plugin.run();
            KEPT.add(plugin);
        }
    }

    static void timers() {
        for (int i = 0; i < 220; i++) {
            Timer timer = new Timer("session-timer", true);
            timer.schedule(new TimerTask() {
                public void run() {}
            }, 3_600_000);
            SESSIONS.add(timer);
        }
    }

    static void executors() throws Exception {
        for (int i = 0; i < 210; i++) Executors.newFixedThreadPool(1).submit(() -> {}).get();
    }

    static void shards() throws Exception {
        for (int i = 0; i < SHARDS.length; i++) {
            SHARDS[i] = Executors.newSingleThreadExecutor(task -> new Thread(task, "shard"));
            SHARDS[i].submit(() -> {}).get();
        }
    }

    static void directChunks() {
        try {
            while (true) KEPT.add(ByteBuffer.allocateDirect(16 << 20));
        } catch (OutOfMemoryError e) {
            System.err.println(e);
        }
    }

    static void lanes() throws Exception {
        for (int i = 0; i < 210; i++) addLane();
    }

    static void growingLanes() throws Exception {
        Thread.sleep(3200); // These are no part of the first burst.
        for (int i = 0; i < 60; i++) addLane();
    }

    static void addLane() throws Exception {
        ExecutorService lane = Executors.newSingleThreadExecutor();
        lane.execute(() -> {});
        KEPT.add(lane);
    }

    static void httpClients() throws Exception {
        for (int i = 0; i < 210; i++)
            CLIENTS.add(Class.forName("java.net.http.HttpClient").getMethod("newHttpClient").invoke(null));
    }

    static void clients() {
        for (int i = 0; i < 510; i++) {
            Client client = new Client();
            CLIENTS.add(client);
            Stage.start("sender-" + i, client::send);
        }
    }

    static void pool() throws Exception {
        ExecutorService pool = Executors.newCachedThreadPool(task -> new Thread(task, "worker"));
        CountDownLatch all = new CountDownLatch(601);
        for (int i = 0; i < 600; i++) pool.execute(Stage.unchecked(() -> Stage.meet(all)));
        Stage.meet(all);
        KEPT.add(pool);
    }

    /** Pushes everything out of the JVM's log of exceptions. */
    static void forget() {
        for (int i = 0; i < 40; i++) {
            try {
                Class.forName("Missing", false, null);
            } catch (ClassNotFoundException expected) {
                sink = null;
            }
        }
    }

    public static void main(String[] scenes) throws Exception {
        BufferedReader input = new BufferedReader(new InputStreamReader(System.in, "UTF-8"));
        /* Nothing can be loaded or linked once metaspace is full. */
        System.err.println("started");
        input.ready();
        forget();
        for (String scene : scenes) run(scene);
        System.out.println("READY");
        for (String line; (line = input.readLine()) != null; System.out.println("DONE")) run(line);
    }
}
