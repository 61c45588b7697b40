import static java.lang.Thread.State.WAITING;

import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Executors;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.LockSupport;
import java.util.concurrent.locks.ReentrantLock;

/** As Troubles, with virtual threads. Run it with two carriers. */
public class VirtualTroubles {
    static final CountDownLatch RELEASED = new CountDownLatch(1);

    static Thread start(String name, Stage.Action action) {
        return Thread.ofVirtual().name(name).start(Stage.unchecked(action));
    }

    static Thread park(String name, Stage.Action action) throws InterruptedException {
        return Stage.await(start(name, action), WAITING);
    }

    static void deadlock() throws Exception {
        Lock first = new ReentrantLock(), second = new ReentrantLock();
        Thread left = park("left", () -> {
            first.lock();
            LockSupport.park();
            second.lock();
        });
        park("", () -> {
            second.lock();
            first.lock();
        });
        LockSupport.unpark(left);
        Troubles.awaitFrame(left, "acquire");
        Stage.await(left, WAITING);
    }

    static void joinDeadlock() throws Exception {
        Lock lock = new ReentrantLock();
        park("joiner", () -> {
            lock.lock();
            park("joined", () -> lock.lock()).join();
        });
    }

    static final Object REGISTRY = new Object();

    static class Config {
        static int value;

        static {
            LockSupport.park();
            synchronized (REGISTRY) {
                value = 1;
            }
        }

        static void load() {}
    }

    static class Pool {
        static int size;

        static {
            Stage.parkForever();
        }

        static void open() {}
    }

    static class SmallPool extends Pool {}

    /** From JDK 26 a thread unmounts to wait for a class. Before, each one here takes a carrier. */
    static void classDeadlock() throws Exception {
        Thread loader = Stage.await(Thread.ofPlatform().daemon().name("loader").start(() -> Config.load()), WAITING);
        CountDownLatch locked = new CountDownLatch(1);
        start("request", () -> {
            synchronized (REGISTRY) {
                locked.countDown();
                Config.load();
    }
});
locked.await();
LockSupport.unpark(loader);
}

static void stuckInitializer() throws Exception {
    park("opener", () -> Pool.open());
    start("new", () -> new Pool());
    start("getstatic", () -> Troubles.sink += Pool.size);
    start("putstatic", () -> Pool.size = 1);
    start("invokestatic", () -> Pool.open());
    start("subclass", () -> new SmallPool());
    start("reflection", () -> Class.forName("VirtualTroubles$Pool"));
}

static void endedOwner() throws Exception {
    Lock lock = new ReentrantLock();
    start("careless", lock::lock).join();
    park("heir", () -> lock.lock());
}

static void starvedExecutor() throws Exception {
    var pool = Executors.newFixedThreadPool(1, Thread.ofVirtual().name("pooled").factory());
    Thread worker = pool.submit(() -> Thread.currentThread()).get();
    pool.submit(() -> pool.submit(() -> 1).get());
    Troubles.awaitFrame(worker, "awaitDone");
    Stage.await(worker, WAITING);
}

/** Before JDK 24 a monitor is enough to pin. */
static void pinned(Stage.Action action) throws Exception {
    if (Runtime.version().feature() >= 24) {
        Natives.callBack(Stage.unchecked(action));
        return;
    }
    synchronized (Thread.currentThread()) {
        action.run();
    }
}

static void pinOne() throws Exception {
    park("pinned", () -> pinned(RELEASED::await));
}

static void startFive() {
    for (int i = 0; i < 5; i++) start("ready", Stage::parkForever);
}

/** The pinned threads wait for a lock whose owner needs a carrier. */
static void pinBehindUnmounted() throws Exception {
    Lock lock = new ReentrantLock();
    Thread owner = park("owner", () -> {
        lock.lock();
        LockSupport.park();
        lock.unlock();
    });
    for (int i = 0; i < 2; i++) park("pinned", () -> pinned(lock::lock));
    LockSupport.unpark(owner);
}

static void blockInNativeCode() throws Exception {
    CountDownLatch both = new CountDownLatch(2);
    for (int i = 0; i < 2; i++) {
        start("in native code", () -> {
            both.countDown();
            Faults.block();
        });
    }
    both.await();
}

static void compute() throws Exception {
    for (int i = 0; i < 2; i++) {
        start("computing", () -> {
            while (RELEASED.getCount() > 0) Troubles.sink++;
        });
    }
}

/** Busy and in good health, though both carriers are often at one monitor. */
static void bustle() {
    Object shared = new Object();
    for (int i = 0; i < 100; i++) {
        start("bustling", () -> {
            while (true) {
                for (int j = 0; j < 100; j++) Troubles.enter(shared);
                Thread.yield();
            }
        });
    }
}

static void release() {
    RELEASED.countDown();
}

/** Each has a name of its own, and by the digits of its number one of very many stacks. */
static void crowd() throws Exception {
    int count = Integer.getInteger("crowd"), kinds = Integer.getInteger("stacks");
    CountDownLatch parked = new CountDownLatch(count);
    for (int i = 0; i < count; i++) {
        int path = i % kinds;
        start("request-" + i + "-of-customer-" + i * 7919L, () -> route(path, 17, parked));
    }
    parked.await();
}

static void route(int path, int depth, CountDownLatch parked) {
    if (depth == 0) {
        parked.countDown();
        Stage.parkForever();
    }
    if (path % 2 == 0)
        route(path / 2, depth - 1, parked);
    else
        forward(path / 2, depth - 1, parked);
}

static void forward(int path, int depth, CountDownLatch parked) {
    route(path, depth, parked);
}

public static void main(String[] args) throws Exception {
    Troubles.play(VirtualTroubles.class, args);
}
}
