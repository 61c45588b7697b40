import java.io.BufferedReader;
import java.io.FileInputStream;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.lang.reflect.Field;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.nio.channels.Pipe;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.locks.ReentrantLock;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Threads that burn a core, collectors that get no rest, stalls that begin late, and healthy work that looks like them.
 * Each line of input names a scene, which ends the one before. With -Dvirtual=true the threads are virtual.
 */
public class Burners {
    private static final List<Object> KEPT = new ArrayList<>();
    private static final List<Thread> STARTED = new ArrayList<>();
    private static volatile boolean ends;
    private static volatile Object sink;
    private static volatile long total;
    private static Stage.Action mend = () -> {};

    private static ThreadFactory factory() throws Exception {
        if (!Boolean.getBoolean("virtual")) return Thread::new;
        Object builder = Thread.class.getMethod("ofVirtual").invoke(null);
        return (ThreadFactory) Class.forName("java.lang.Thread$Builder").getMethod("factory").invoke(builder);
    }

    private static void start(String name, Stage.Action action) throws Exception {
        Thread thread = factory().newThread(Stage.unchecked(action));
        thread.setName(name);
        thread.setDaemon(true);
        STARTED.add(thread);
        thread.start();
    }

    /** Ties a bucket into the loop that a race between two resizes leaves. */
    static void loopedMap() throws Exception {
        Map<Integer, String> prices = new HashMap<>();
        prices.put(1, "one");
        prices.put(17, "seventeen");
        Field table = HashMap.class.getDeclaredField("table");
        table.setAccessible(true);
        Object first = ((Object[]) table.get(prices))[1];
        Field next = first.getClass().getDeclaredField("next");
        next.setAccessible(true);
        Object second = next.get(first);
        next.set(second, first);
        mend = () -> next.set(second, null);
        start("pricer", () -> price(prices));
    }

    private static void price(Map<Integer, String> prices) throws Exception {
        synchronized (prices) {
            for (int i = 0; i < 2; i++) start("buyer", () -> buy(prices));
            sink = prices.get(33);
        }
    }

    private static void buy(Object prices) {
        synchronized (prices) {
            total++;
        }
    }

    static void regex() throws Exception {
        char[] letters = new char[60];
        Arrays.fill(letters, 'a');
        StringBuilder text = new StringBuilder().append(letters);
        mend = () -> text.replace(0, letters.length, new String(letters).replace('a', '\n'));
        start("validator", () -> sink = Pattern.compile("(.*a){20}b").matcher(text).matches());
    }

    static void flag() throws Exception {
        start("poller", Burners::awaitFlag);
    }

    private static void awaitFlag() {
        while (!ends) {
        }
    }

    static void selector() throws Exception {
        Selector selector = Selector.open();
        Pipe pipe = Pipe.open();
        pipe.sink().configureBlocking(false).register(selector, SelectionKey.OP_WRITE);
        start("event-loop", () -> {
            while (!ends) {
                selector.select();
                selector.selectedKeys().clear();
            }
        });
    }

    static void lookups() throws Exception {
        Map<Integer, String> prices = new HashMap<>();
        for (int i = 0; i < 1000; i++) prices.put(i << 16, "");
        start("batch", () -> {
            for (int key = 0; !ends; key++) sink = prices.get(key);
        });
    }

    static void matches() throws Exception {
        Pattern pattern = Pattern.compile("(.*a){8}b");
        start("batch", () -> {
            while (!ends) sink = pattern.matcher("aaaaaaaaaaaaaaaaaa").matches();
        });
    }

    static void sameMatch() throws Exception {
        Matcher matcher = Pattern.compile("(.*a){8}b").matcher("aaaaaaaaaaaaaaaaaaaa");
        start("batch", () -> {
            while (!ends) matcher.reset().matches();
        });
    }

    static void sameLookup() throws Exception {
        Map<String, String> names = new HashMap<>();
        names.put("a", "b");
        start("batch", () -> {
            while (!ends) {
                sink = names.get("a");
                total++;
            }
        });
    }

    static void sorts() throws Exception {
        start("batch", () -> {
            while (!ends) Arrays.sort(new Random().ints(100_000).toArray());
        });
    }

    static void checksums() throws Exception {
        byte[] block = new byte[1 << 20];
        start("batch", () -> {
            while (!ends) total += Arrays.hashCode(block);
        });
    }

    static void copies() throws Exception {
        start("batch", () -> {
            byte[] block = new byte[4096];
            try (InputStream input = new FileInputStream("/dev/zero")) {
                while (!ends) input.read(block);
            }
        });
    }

    static void computation() throws Exception {
        start("batch", () -> total = compute());
    }

    private static long compute() {
        long value = 1;
        while (!ends) value = value * 6364136223846793005L + 1;
        return value;
    }

    private static void keepObjects() {
        for (int i = KEPT.size(); i < 300_000; i++) KEPT.add(new int[4]);
    }

    static void explicitCollections() throws Exception {
        keepObjects();
        start("janitor", Burners::tidy);
    }

    private static void tidy() throws InterruptedException {
        while (!ends) {
            System.gc();
            Thread.sleep(2);
        }
    }

    static void directBuffers() throws Exception {
        keepObjects();
        start("encoder", () -> {
            while (!ends) ByteBuffer.allocateDirect(3 << 20);
        });
    }

    static void nearlyFull() throws Exception {
        try {
            while (true) KEPT.add(new Object[2000]);
        } catch (OutOfMemoryError full) {
            for (int i = 0; i < 100; i++) KEPT.remove(KEPT.size() - 1);
        }
        mend = KEPT::clear;
        start("importer", () -> {
            while (!ends) {
                try {
                    sink = new byte[1000];
                } catch (OutOfMemoryError stillFull) {
                    total++;
                }
            }
        });
    }

    /** Threads that take turns at a lock, until `hold` keeps it. */
    private static final ReentrantLock INDEX = new ReentrantLock();

    static void searches() throws Exception {
        for (int i = 0; i < 8; i++)
            start("search", () -> {
                while (!ends) {
                    INDEX.lock();
                    INDEX.unlock();
                    Thread.sleep(20);
                }
            });
    }

    static void alsoHold() throws Exception {
        start("reindexer", () -> {
            INDEX.lock();
            while (!ends) Thread.sleep(1000);
            INDEX.unlock();
        });
    }

    static void silentPeer() throws Exception {
        ServerSocket backend = new ServerSocket(0, 50, InetAddress.getLoopbackAddress());
        KEPT.add(backend);
        ExecutorService workers = Executors.newFixedThreadPool(6, factory());
        for (int i = 0; i < 12; i++)
            workers.submit(() -> {
                try (Socket link = new Socket(backend.getInetAddress(), backend.getLocalPort())) {
                    link.getOutputStream().write('?');
                    return link.getInputStream().read();
                }
            });
    }

    static void slowJobs() throws Exception {
        ExecutorService workers = Executors.newFixedThreadPool(4, factory());
        for (int i = 0; i < 400; i++) workers.execute(Stage.unchecked(() -> Thread.sleep(8000)));
    }

    static void alsoIdleThreads() {
        for (int i = 0; i < 1000; i++) Stage.start("idle-" + i, Stage::parkForever);
    }

    static void rest() {}

    public static void main(String[] args) throws Exception {
        BufferedReader input = new BufferedReader(new InputStreamReader(System.in, "UTF-8"));
        System.out.println("READY");
        for (String scene; (scene = input.readLine()) != null;) {
            if (!scene.startsWith("also")) {
                ends = true;
                mend.run();
                for (Thread thread : STARTED.toArray(new Thread[0])) thread.join();
                STARTED.clear();
                mend = () -> {};
                ends = false;
            }
            Burners.class.getDeclaredMethod(scene).invoke(null);
            System.out.println("DONE");
        }
        System.exit(0);
    }
}
