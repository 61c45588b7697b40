import static java.lang.Thread.State.BLOCKED;
import static java.lang.Thread.State.TIMED_WAITING;
import static java.lang.Thread.State.WAITING;

import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.locks.LockSupport;
import java.util.concurrent.locks.ReentrantLock;

/** Virtual threads at rest: unmounted, mounted, partly thawed, in every kind of container, and deadlocked. */
public class VirtualZoo {
    static final class Gate {}

    static final int CROWD = 300;
    static final SynchronousQueue<Thread> STARTED = new SynchronousQueue<>();
    /** Without the JDK's tracking, a parked thread that nothing refers to is collected. */
    static final List<Object> KEPT = new CopyOnWriteArrayList<>();

    static Thread start(String name, Stage.Action action) {
        Thread thread = Thread.ofVirtual().name(name).start(Stage.unchecked(action));
        KEPT.add(thread);
        return thread;
    }

    static Thread start(String name, Thread.State state, Stage.Action action) throws InterruptedException {
        return Stage.await(start(name, action), state);
    }

    static void rest(Stage.Action bottom) throws Exception {
        bottom.run();
    }

    static int step(int depth, Stage.Action bottom) throws Exception {
        return descend(depth - 1, bottom) + 1;
    }

    static int descend(int depth, Stage.Action bottom) throws Exception {
        if (depth > 0) return step(depth, bottom);
        rest(bottom);
        return 0;
    }

    static void hold(Object lock, Stage.Action action) throws Exception {
        synchronized (lock) {
            rest(action);
        }
    }

    /** A native frame keeps the thread on its carrier. */
    static void stayMounted() {
        Natives.callBack(Stage::parkForever);
    }

    static Object announce(String name, Stage.Action action) throws Exception {
        Thread.currentThread().setName(name);
        KEPT.add(Thread.currentThread());
        STARTED.put(Thread.currentThread());
        action.run();
        return null;
    }

    /** By reflection, since this preview API differs between releases. */
    static void forkInScope(String name, Stage.Action action) throws Exception {
        Class<?> type = Class.forName("java.util.concurrent.StructuredTaskScope");
        Object scope = type.isInterface() ? type.getMethod("open").invoke(null) : type.getConstructor().newInstance();
        type.getMethod("fork", Callable.class).invoke(scope, (Callable<Object>) () -> announce(name, action));
        Stage.parkForever();
    }

    static void containers() throws Exception {
        Executors.newVirtualThreadPerTaskExecutor().submit(() -> announce("in executor", Stage::parkForever));
        Stage.await(STARTED.take(), WAITING);
        ExecutorService pool = Executors.newFixedThreadPool(1, Thread.ofVirtual().factory());
        pool.submit(() -> announce("in pool", Stage::parkForever));
        Stage.await(STARTED.take(), WAITING);
        Stage.start(
            "scope owner", () -> forkInScope("in scope", () -> forkInScope("in inner scope", Stage::parkForever)));
        Thread first = STARTED.take();
        Stage.await(STARTED.take(), WAITING);
        Stage.await(first, WAITING);
        CountDownLatch started = new CountDownLatch(CROWD);
        for (int i = 0; i < CROWD; i++) {
            start("", () -> {
                started.countDown();
                Stage.parkForever();
            });
        }
        started.await();
    }

    static void frames() throws Exception {
        start("interpreted", WAITING, () -> descend(5, Stage::parkForever));
        start("sleeper", () -> Thread.sleep(Long.MAX_VALUE / 2));
        for (int i = 0; i < 5_000; i++) {
            descend(5, () -> {});
            hold(new Gate(), () -> {});
        }
        start("compiled", WAITING, () -> descend(50, Stage::parkForever));
        start("mounted", WAITING, VirtualZoo::stayMounted);
        // After the park only the top few frames come back from the heap.
        Thread thawed = start("partly thawed", WAITING, () -> descend(400, () -> {
            LockSupport.park();
            stayMounted();
        }));
        LockSupport.unpark(thawed);
        // These freeze again on top of frames that are still in the heap.
        Thread refrozen = start("refrozen", WAITING, () -> descend(400, () -> {
            LockSupport.park();
            descend(300, Stage::parkForever);
        }));
        System.gc();
        LockSupport.unpark(refrozen);
    }

    static void locks() throws Exception {
        Gate gate = new Gate();
        start("holder", WAITING, () -> hold(gate, Stage::parkForever));
        start("contender", BLOCKED, () -> hold(gate, Stage::parkForever));
        Gate waited = new Gate();
        start("waiter", WAITING, () -> hold(waited, waited::wait));
        start("timed waiter", TIMED_WAITING, () -> hold(waited, () -> waited.wait(Long.MAX_VALUE / 2)));
    }

    static void lockBoth(ReentrantLock first, CountDownLatch both, Stage.Action second) throws Exception {
        first.lock();
        Stage.meet(both);
        second.run();
    }

    static void deadlocks() throws Exception {
        Gate left = new Gate();
        Gate right = new Gate();
        CountDownLatch monitors = new CountDownLatch(2);
        Thread one = start("monitor left", () -> hold(left, () -> {
            Stage.meet(monitors);
            hold(right, () -> {});
        }));
        start("monitor right", BLOCKED, () -> hold(right, () -> {
            Stage.meet(monitors);
            hold(left, () -> {});
        }));
        Stage.await(one, BLOCKED);

        ReentrantLock first = new ReentrantLock();
        ReentrantLock second = new ReentrantLock();
        CountDownLatch locks = new CountDownLatch(2);
        start("lock left", () -> lockBoth(first, locks, second::lock));
        start("lock right", () -> lockBoth(second, locks, first::lock));

        Gate monitor = new Gate();
        ReentrantLock lock = new ReentrantLock();
        CountDownLatch mixed = new CountDownLatch(2);
        start("mixed virtual", () -> hold(monitor, () -> {
            Stage.meet(mixed);
            lock.lock();
        }));
        Stage.start("mixed platform", BLOCKED, () -> lockBoth(lock, mixed, () -> hold(monitor, () -> {})));
        while (!first.hasQueuedThreads() || !second.hasQueuedThreads() || !lock.hasQueuedThreads()) Thread.sleep(1);
    }

    public static void main(String[] args) throws Exception {
        containers();
        frames();
        locks();
        deadlocks();
        Thread.sleep(100);
        Stage.serve();
    }
}
