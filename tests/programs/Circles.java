import java.util.concurrent.CountDownLatch;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;

/** Each argument, and then each line of input, names a method here. Most make what only looks like a deadlock. */
public class Circles {
    static final long LIMIT = Long.getLong("limit", 20);
    static final CountDownLatch OPENED = new CountDownLatch(1);
    static volatile Object garbage;

    static void forever(String name, Stage.Action action) {
        Stage.start(name, () -> {
            while (true) action.run();
        });
    }

    /** Without this, a thread on a busy host takes its lock back before the other wakes, and both are really stuck. */
    static void giveWay(Lock other) {
        other.lock();
        other.unlock();
    }

    /** Gives up its own lock when the other is not to be had. */
    static void tryBoth(Lock own, Lock other) throws InterruptedException {
        own.lock();
        try {
            Thread.sleep(1);
            if (other.tryLock(LIMIT, TimeUnit.MILLISECONDS)) other.unlock();
        } finally {
            own.unlock();
        }
        giveWay(other);
    }

    static void backOff() {
        Lock left = new ReentrantLock(), right = new ReentrantLock();
        forever("left", () -> tryBoth(left, right));
        forever("right", () -> tryBoth(right, left));
    }

    static void backOffFromMonitor() {
        Object monitor = new Object();
        Lock lock = new ReentrantLock(true);
        forever("polite", () -> {
            Troubles.hold(monitor, () -> {
                Thread.sleep(1);
                if (lock.tryLock(LIMIT, TimeUnit.MILLISECONDS)) lock.unlock();
            });
            giveWay(lock);
        });
        forever("plain", () -> {
            lock.lock();
            Thread.sleep(1);
            Troubles.enter(monitor);
            lock.unlock();
        });
    }

    static void timedJoin() {
        Object monitor = new Object();
        forever("joiner", () -> {
            Thread joined;
            synchronized (monitor) {
                joined = Stage.start("joined", () -> Troubles.enter(monitor));
                joined.join(LIMIT);
            }
            joined.join();
        });
    }

    static void timedGet() {
        Object monitor = new Object();
        forever("getter", () -> {
            FutureTask<?> task = new FutureTask<>(() -> Troubles.enter(monitor), null);
            try {
                synchronized (monitor) {
                    Stage.start("runner", task::run);
                    task.get(LIMIT, TimeUnit.MILLISECONDS);
                }
            } catch (TimeoutException expected) {
                task.get();
            }
        });
    }

    /** This one is stuck for good, though each of its waits ends. */
    static void retryForever() throws Exception {
        Lock left = new ReentrantLock(), right = new ReentrantLock();
        CountDownLatch both = new CountDownLatch(2);
        for (Lock own : new Lock[] {left, right}) {
            Stage.start("retrier", Thread.State.TIMED_WAITING, () -> {
                own.lock();
                both.countDown();
                while (!both.await(1, TimeUnit.DAYS)
                    || !(own == left ? right : left).tryLock(LIMIT, TimeUnit.MILLISECONDS)) {
                    garbage = own;
                }
            });
        }
    }

    static void allocate() {
        forever("allocator", () -> {
            for (int i = 0; i < 100; i++) garbage = new byte[10_000];
            Thread.sleep(2);
        });
    }

    /** At its end a thread takes its own monitor, which the joiner gives up only inside Object.wait(). */
    static void joinAtExit() {
        forever("parent", () -> {
            Thread child = new Thread(() -> {}, "child");
            synchronized (child) {
                child.start();
                while (child.getState() != Thread.State.BLOCKED) Thread.yield();
                child.join();
            }
        });
    }

    static final class Slow {
        static {
            Stage.unchecked(OPENED::await).run();
        }

        static void use() {}
    }

    static void slowInitializer() throws Exception {
        Stage.start("initializer", Thread.State.WAITING, () -> Slow.use());
        Stage.start("user", () -> Slow.use());
    }

    static void open() {
        OPENED.countDown();
    }

    public static void main(String[] args) throws Exception {
        Troubles.play(Circles.class, args);
    }
}
