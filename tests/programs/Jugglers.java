import java.io.ByteArrayOutputStream;
import java.io.InputStream;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.concurrent.locks.ReentrantLock;

/**
 * Threads whose stacks obey rules at every instant, and break them in any mixture of two instants. They nap in turn at
 * the same depth, so that a thread that has moved can look as if it had not. Meanwhile objects move, classes are loaded
 * and unloaded, code is thrown away, and threads come and go. The rules are in tests/stack/test_one_instant.py.
 */
public class Jugglers {
    static final class Red {}

    static final class Blue {}

    /** Each loader's copy is a new class, which makes the compiled code of its caller wrong. */
    public static final class Guest implements Runnable {
        @Override
        public void run() {
            Thread.yield();
        }
    }

    static final int RELAY = 3;
    static final Object MONITOR = new Object(), VIRTUAL_MONITOR = new Object(), RED = new Red(), BLUE = new Blue();
    static final ReentrantLock LOCK = new ReentrantLock();
    static final ReentrantLock[] PAIR = {new ReentrantLock(), new ReentrantLock()};
    static final AtomicInteger BATON = new AtomicInteger(), ARRIVED = new AtomicInteger(-1);
    static volatile Object garbage;

    /** Mostly short, and now and then longer than a dump takes. */
    static void nap() {
        ThreadLocalRandom random = ThreadLocalRandom.current();
        int kind = random.nextInt(16);
        if (kind > 3) LockSupport.parkNanos(random.nextInt(kind == 15 ? 20_000_000 : 1_000_000));
        for (long end = System.nanoTime() + 50_000; kind == 0 && System.nanoTime() < end;) garbage = new byte[64];
    }

    static void inMonitor() {
        nap();
    }

    static void inLock() {
        nap();
    }

    static void inVirtualMonitor() {
        nap();
    }

    static void outside() {
        nap();
    }

    static void juggle() {
        synchronized (MONITOR) {
            inMonitor();
        }
        outside();
        LOCK.lock();
        inLock();
        LOCK.unlock();
        outside();
    }

    /** A runner leaves only after the next has come. So one or two are here. */
    static void running(int turn) {
        ARRIVED.set(turn);
        nap();
        BATON.set(turn + 1);
        while (ARRIVED.get() == turn) nap();
    }

    static void resting(int turn) {
        while (BATON.get() != turn) nap();
    }

    static void relay(int first) {
        for (int turn = first;; turn += RELAY) {
            resting(turn);
            running(turn);
        }
    }

    static void red(int left) {
        if (left > 1)
            red(left - 1);
        else
            LockSupport.parkNanos(RED, 2_000_000);
    }

    static void blue(int left) {
        if (left > 1)
            blue(left - 1);
        else
            LockSupport.parkNanos(BLUE, 2_000_000);
    }

    static void paint() {
        red(5);
        blue(9);
    }

    /** All take the pair in one order, then meet, and then all take it in the other. So there is never a deadlock. */
    static void takePair(CyclicBarrier meeting) throws Exception {
        for (int first = 0;; first ^= 1) {
            PAIR[first].lock();
            nap();
            PAIR[first ^ 1].lock();
            PAIR[first].unlock();
            nap();
            PAIR[first ^ 1].unlock();
            meeting.await();
        }
    }

    /** The one deadlock that there is. */
    static void startDeadlock() throws Exception {
        ReentrantLock[] locks = {new ReentrantLock(), new ReentrantLock()};
        CountDownLatch both = new CountDownLatch(2);
        AtomicInteger next = new AtomicInteger();
        startVirtual("stuck", 2, () -> {
            int own = next.getAndIncrement();
            locks[own].lock();
            Stage.meet(both);
            locks[own ^ 1].lock();
        });
        while (!locks[0].hasQueuedThreads() || !locks[1].hasQueuedThreads()) Thread.sleep(1);
    }

    static void host(byte[] guest) throws Exception {
        Class<?> type = new ClassLoader(null) {
            Class<?> define() {
                return defineClass(null, guest, 0, guest.length);
            }
        }.define();
        Runnable visit = (Runnable) type.getConstructor().newInstance();
        for (int i = 0; i < 300; i++) visit.run();
        Stage.start("passer-by", Jugglers::nap).join();
        for (int i = 0; i < 200; i++) garbage = new byte[1000];
        if (ThreadLocalRandom.current().nextInt(8) == 0) System.gc();
        Thread.sleep(20);
    }

    static byte[] readGuest() throws Exception {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (InputStream input = Jugglers.class.getResourceAsStream("Jugglers$Guest.class")) {
            for (int next; (next = input.read()) >= 0;) bytes.write(next);
        }
        return bytes.toByteArray();
    }

    static Stage.Action forever(Stage.Action action) {
        return () -> {
            while (true) action.run();
        };
    }

    static void startVirtual(String name, int count, Stage.Action action) throws Exception {
        for (int i = 0; i < count; i++) {
            Object thread =
                Thread.class.getMethod("startVirtualThread", Runnable.class).invoke(null, Stage.unchecked(action));
            ((Thread) thread).setName(name);
        }
    }

    /** The argument is the JDK's release. */
    public static void main(String[] args) throws Exception {
        int release = Integer.parseInt(args[0]);
        byte[] guest = readGuest();
        for (int i = 0; i < 4; i++) Stage.start("juggler", forever(Jugglers::juggle));
        for (int i = 0; i < RELAY; i++) {
            int first = i;
            Stage.start("runner", () -> relay(first));
        }
        Stage.start("host", forever(() -> host(guest)));
        if (release >= 21) {
            startDeadlock();
            CyclicBarrier meeting = new CyclicBarrier(3);
            startVirtual("painter", 12, forever(Jugglers::paint));
            startVirtual("taker", 3, () -> takePair(meeting));
        }
        if (release >= 24) {
            startVirtual("enterer", 3, forever(() -> {
                synchronized (VIRTUAL_MONITOR) {
                    inVirtualMonitor();
                }
                outside();
            }));
        }
        while (ARRIVED.get() < RELAY) Thread.sleep(1);
        Stage.serve();
    }
}
