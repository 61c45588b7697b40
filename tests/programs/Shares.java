import java.io.BufferedReader;
import java.io.FileInputStream;
import java.io.InputStreamReader;
import java.lang.management.GarbageCollectorMXBean;
import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.atomic.LongAdder;
import java.util.concurrent.locks.LockSupport;

/**
 * Work whose shares of the CPU are known, beside threads that wait. A line of input names the scenes that play until
 * the next line. That is answered with what the JVM has measured of them: nanoseconds of CPU for each method, and more.
 */
public class Shares {
    static final class Ledger {}

    static final ThreadMXBean THREADS = ManagementFactory.getThreadMXBean();
    static final Map<String, LongAdder> SPENT = new ConcurrentSkipListMap<>();
    static final List<Thread> PLAYERS = new ArrayList<>();
    static final Ledger LEDGER = new Ledger();
    static final CountDownLatch NEVER = new CountDownLatch(1);
    static volatile boolean plays;
    static volatile long sink, allocated;
    static volatile Object garbage;

    /** About a microsecond for each unit. */
    static void spin(int units) {
        long value = sink | 1;
        for (int i = 0; i < units * 500; i++) value = value * 6364136223846793005L + (value >>> 29);
        sink = value;
    }

    static void heavy() {
        spin(600);
    }

    static void medium() {
        spin(300);
    }

    static void light() {
        spin(100);
    }

    static void longBurst() {
        spin(6000);
        LockSupport.parkNanos(5_000_000);
    }

    static void shortBursts() {
        for (int i = 0; i < 20; i++) {
            spin(300);
            LockSupport.parkNanos(500_000);
        }
    }

    static void inKernel(FileInputStream zeros, byte[] buffer) throws Exception {
        for (int i = 0; i < 1000; i++) sink += zeros.read(buffer);
    }

    static void brief() {
        spin(2000);
    }

    static void lasting() {
        spin(2000);
    }

    static void rare() {
        spin(20_000);
    }

    /** After it yields, its older frames stay in the heap. */
    static void descend(int depth) {
        if (depth > 0) descend(depth - 1);
        while (depth == 0 && plays) {
            Thread.yield();
            heavy();
        }
    }

    static void allocate() {
        for (int i = 0; i < 1000; i++) garbage = new byte[1000];
    }

    /** JDK 8 can give another thread a wild count while this one changes its buffer. */
    @SuppressWarnings("deprecation") // Its successor threadId() is not in JDK 8.
    static void allocateAndCount() {
        allocate();
        allocated = ((com.sun.management.ThreadMXBean) THREADS).getThreadAllocatedBytes(Thread.currentThread().getId());
    }

    static void measure(String name, Stage.Action action) throws Exception {
        long before = THREADS.getCurrentThreadCpuTime();
        action.run();
        SPENT.computeIfAbsent(name, key -> new LongAdder()).add(THREADS.getCurrentThreadCpuTime() - before);
    }

    static void repeat(String name, Stage.Action action) {
        PLAYERS.add(Stage.start(name, () -> {
            while (plays) action.run();
        }));
    }

    static Thread startVirtual(String name, Stage.Action action) throws Exception {
        Object builder = Thread.class.getMethod("ofVirtual").invoke(null);
        ThreadFactory factory =
            (ThreadFactory) Class.forName("java.lang.Thread$Builder").getMethod("factory").invoke(builder);
        Thread thread = factory.newThread(Stage.unchecked(action));
        thread.setName(name);
        thread.start();
        return thread;
    }

    /** Each of many threads works seldom, as in a large pool with little to do. */
    static void playPool() {
        List<Thread> pool = new ArrayList<>();
        for (int i = 0; i < 300; i++) {
            pool.add(Stage.start("pool-" + i, () -> {
                for (LockSupport.park(); plays; LockSupport.park()) measure("rare", Shares::rare);
            }));
        }
        PLAYERS.addAll(pool);
        int[] next = {0};
        repeat("dealer", () -> {
            LockSupport.unpark(pool.get(next[0]++ % pool.size()));
            for (int i = 0; i < 10; i++) measure("lasting", Shares::lasting);
            Thread.sleep(20);
        });
    }

    static void play(String scene) throws Exception {
        byte[] buffer = new byte[8000];
        if (scene.equals("steady"))
            repeat("steady", () -> {
                measure("heavy", Shares::heavy);
                measure("medium", Shares::medium);
                measure("light", Shares::light);
            });
        if (scene.equals("bursts"))
            repeat("bursts", () -> {
                measure("longBurst", Shares::longBurst);
                measure("shortBursts", Shares::shortBursts);
            });
        if (scene.equals("kernel"))
            repeat("kernel", () -> {
                try (FileInputStream zeros = new FileInputStream("/dev/zero")) {
                    measure("inKernel", () -> inKernel(zeros, buffer));
                }
                measure("heavy", Shares::heavy);
            });
        if (scene.equals("brief"))
            repeat("starter", () -> {
                Stage.start("brief", () -> measure("brief", Shares::brief)).join();
                measure("lasting", Shares::lasting);
            });
        if (scene.equals("pool")) playPool();
        if (scene.equals("virtual")) PLAYERS.add(startVirtual("deep", () -> descend(100)));
        if (scene.equals("allocate")) repeat("allocator", Shares::allocateAndCount);
        if (scene.equals("collect")) repeat("collector", System::gc);
    }

    static void awaitOrders() throws Exception {
        NEVER.await();
    }

    static void nap() throws Exception {
        Thread.sleep(1_000_000_000);
    }

    static void audit() throws Exception {
        synchronized (LEDGER) {
            nap();
        }
    }

    static void startWaiters(int idle) throws Exception {
        Stage.start("auditor", Thread.State.TIMED_WAITING, Shares::audit);
        Stage.start("clerk", Thread.State.BLOCKED, Shares::audit);
        ServerSocket server = new ServerSocket(0, 1, InetAddress.getLoopbackAddress());
        Socket client = new Socket(server.getInetAddress(), server.getLocalPort());
        Stage.start("reader <b>\u001b[2J;", () -> sink += client.getInputStream().read() + server.getLocalPort());
        for (int i = 0; i < idle; i++) Stage.start("idle-" + i, Stage::parkForever);
        if (Double.parseDouble(System.getProperty("java.specification.version")) < 21) return;
        List<Thread> waiters = new ArrayList<>();
        for (int i = 0; i < 300; i++) waiters.add(startVirtual("order-" + i, Shares::awaitOrders));
        for (Thread waiter : waiters) {
            while (waiter.getState() != Thread.State.WAITING) Thread.sleep(1);
        }
        for (int i = 0; i < 100; i++) Stage.await(startVirtual("", Shares::nap), Thread.State.TIMED_WAITING);
    }

    /** While "allocate" is played. The first new count may have been read before the call. */
    static String counters() throws InterruptedException {
        for (int i = 0; plays && i < 2; i++) {
            for (long seen = allocated; seen == allocated;) Thread.sleep(1);
        }
        long paused = 0;
        for (GarbageCollectorMXBean collector : ManagementFactory.getGarbageCollectorMXBeans())
            paused += collector.getCollectionTime();
        return paused + " " + allocated;
    }

    public static void main(String[] args) throws Exception {
        startWaiters(args.length > 0 ? Integer.parseInt(args[0]) : 0);
        for (int i = 0; i < 20_000; i++) spin(1);
        counters();
        System.out.println("READY");
        BufferedReader input = new BufferedReader(new InputStreamReader(System.in, "UTF-8"));
        for (String line; (line = input.readLine()) != null;) {
            if (line.equals("counters")) {
                System.out.println(counters());
                continue;
            }
            plays = false;
            for (Thread player : PLAYERS) {
                LockSupport.unpark(player);
                player.join();
            }
            PLAYERS.clear();
            String spent = SPENT.toString();
            SPENT.clear();
            plays = true;
            for (String scene : line.split(" ")) play(scene);
            System.out.println(spent);
        }
    }
}
