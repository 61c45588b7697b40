import static java.lang.Thread.State.BLOCKED;
import static java.lang.Thread.State.TIMED_WAITING;
import static java.lang.Thread.State.WAITING;

import java.util.Arrays;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.ReentrantLock;

/** Platform threads at rest in every state, kind of frame and kind of lock. */
public class Zoo {
    static final class Gate {}

    static class Shape {
        int corners() {
            return 0;
        }
    }

    static final class Square extends Shape {
        @Override
        int corners() {
            return 4;
        }
    }

    static final class SlowToInitialize {
        static {
            Stage.parkForever();
        }

        static void use() {}
    }

    /** Its fields hide those of Thread. */
    static final class Impostor extends Thread {
        final String name = "wrong";
        final long tid = -1;

        @Override
        public void run() {
            Stage.parkForever();
        }
    }

    static final int WARM_UP = 30_000;
    static final Gate CONSTANT = new Gate();
    static int sink;

    /** Kept out of line, so that its callers have no branch that they have never taken. */
    static void rest(boolean forGood) {
        if (forGood) Stage.parkForever();
    }

    static void leaf(Object lock, boolean forGood) {
        synchronized (lock) {
            rest(forGood);
        }
    }

    static void middle(Object lock, boolean forGood) {
        synchronized (CONSTANT) {
            leaf(lock, forGood);
        }
    }

    static void compiledRoot(Object lock, boolean forGood) {
        middle(lock, forGood);
        sink++;
    }

    static void eliminatedRoot(boolean forGood) {
        synchronized (new Gate()) {
            rest(forGood);
        }
    }

    static void contendedRoot(Object lock) {
        synchronized (lock) {
            sink++;
        }
    }

    static void deoptimizedRoot(Shape shape, boolean forGood) {
        synchronized (shape) {
            rest(forGood);
        }
        sink += shape.corners();
    }

    static synchronized void holdClass() {
        Stage.parkForever();
    }

    static void größe(int depth) {
        if (depth == 0) Stage.parkForever();
        größe(depth - 1);
    }

    static void states() throws Exception {
        Stage.start("sleeper", TIMED_WAITING, () -> Thread.sleep(Long.MAX_VALUE));
        Stage.start("timed parker", TIMED_WAITING, () -> new CountDownLatch(1).await(1, TimeUnit.DAYS));
        Stage.start("naïve 線程 😀", WAITING, () -> größe(300));
        Stage.start("escape\033[2J\nline\0", WAITING, Stage::parkForever);
        Thread impostor = new Impostor();
        impostor.setName("impostor");
        impostor.setDaemon(true);
        impostor.setPriority(3);
        impostor.start();
        Stage.await(impostor, WAITING);
        Stage.start("initializer", WAITING, SlowToInitialize::use);
        Thread behind = Stage.start("behind initializer", () -> SlowToInitialize.use());
        while (!Arrays.toString(behind.getStackTrace()).contains("lambda$states")) Thread.sleep(1);
    }

    static void waitOn(Object lock, long millis) throws InterruptedException {
        synchronized (lock) {
            lock.wait(millis);
        }
    }

    static void monitors() throws Exception {
        Stage.start("waiter", WAITING, () -> waitOn(new Gate(), 0));
        Stage.start("timed waiter", TIMED_WAITING, () -> waitOn(new Gate(), Long.MAX_VALUE / 2));
        Gate relocked = new Gate();
        Thread relocker = Stage.start("relocker", WAITING, () -> waitOn(relocked, 0));
        Stage.start("notifier", WAITING, () -> {
            synchronized (relocked) {
                relocked.notifyAll();
                Stage.parkForever();
    }
});
Stage.await(relocker, BLOCKED);
Stage.start("class holder", WAITING, Zoo::holdClass);
Stage.start("class contender", BLOCKED, Zoo::holdClass);
Gate twice = new Gate();
        Stage.start("recursive", WAITING, () -> {
            synchronized (twice) {
                leaf(twice, true);
        }
        });
        }

        static void compiledFrames() throws Exception {
            Gate lock = new Gate();
            Shape shape = new Shape();
            for (int i = 0; i < WARM_UP; i++) {
                compiledRoot(lock, false);
                eliminatedRoot(false);
                contendedRoot(lock);
                deoptimizedRoot(shape, false);
            }
            Gate held = new Gate();
            Stage.start("compiled", WAITING, () -> compiledRoot(held, true));
            Stage.start("compiled contender", BLOCKED, () -> contendedRoot(held));
            Stage.start("eliminated", WAITING, () -> eliminatedRoot(true));
            Stage.start("deoptimized", WAITING, () -> deoptimizedRoot(new Shape(), true));
            // Loading the first subclass invalidates the code that the last thread is in.
            Class.forName("Zoo$Square").getDeclaredConstructor().newInstance();
        }

        static void nativeFrames() throws Exception {
            Stage.start("jni", WAITING, () -> Natives.callBack(() -> Natives.callBack(Stage::parkForever)));
            Natives receiver = new Natives();
            for (int i = 0; i < WARM_UP; i++) receiver.callBackSynchronized(() -> {});
            Stage.start("jni synchronized", WAITING, () -> new Natives().callBackSynchronized(Stage::parkForever));
            Gate lock = new Gate();
            Stage.start("jni holder", WAITING, () -> Natives.callBackHolding(lock, Stage::parkForever));
            Stage.start("jni contender", BLOCKED, () -> Natives.callBackHolding(lock, Stage::parkForever));
        }

        static void enterBoth(Object first, CountDownLatch both, Stage.Action second) throws Exception {
            synchronized (first) {
                Stage.meet(both);
                second.run();
            }
        }

        static void deadlocks() throws Exception {
            Gate left = new Gate();
            Gate right = new Gate();
            CountDownLatch monitors = new CountDownLatch(2);
            Thread one = Stage.start("monitor left", () -> enterBoth(left, monitors, () -> leaf(right, true)));
            Stage.start("monitor right", BLOCKED, () -> enterBoth(right, monitors, () -> leaf(left, true)));
            Stage.await(one, BLOCKED);

            Gate monitor = new Gate();
            ReentrantLock lock = new ReentrantLock();
            CountDownLatch mixed = new CountDownLatch(2);
            Stage.start("mixed monitor holder", () -> enterBoth(monitor, mixed, lock::lock));
            Stage.start("mixed lock holder", BLOCKED, () -> {
                lock.lock();
                Stage.meet(mixed);
                leaf(monitor, true);
            });
            while (!lock.hasQueuedThreads()) Thread.sleep(1);
        }

        public static void main(String[] args) throws Exception {
            states();
            monitors();
            compiledFrames();
            nativeFrames();
            deadlocks();
            Thread.sleep(50);
            Stage.serve();
        }
        }
