import java.io.ByteArrayInputStream;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.FutureTask;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.Phaser;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.ReadWriteLock;
import java.util.concurrent.locks.ReentrantReadWriteLock;
import java.util.concurrent.locks.StampedLock;

/** Hangs through what records no owner, or several. Each argument names a method here. */
public class Signals {
    static final List<Object> KEPT = new ArrayList<>();
    static volatile Object sink;

    static void runToEnd(String name, Stage.Action action) throws InterruptedException {
        Thread thread = Crew.factory(name).newThread(Stage.unchecked(action));
        thread.start();
        thread.join();
    }

    static void sleepLong() throws InterruptedException {
        Thread.sleep(TimeUnit.DAYS.toMillis(1));
    }

    static void lostCountDown() throws Exception {
        CountDownLatch done = new CountDownLatch(3);
        for (int i = 0; i < 2; i++) runToEnd("part", done::countDown);
        Crew.start("gatherer", 1, () -> done.await());
    }

    static void droppedFutures() {
        CompletableFuture<String> reply = new CompletableFuture<>();
        Crew.start("caller", 3, () -> sink = reply.join());
        FutureTask<String> discarded = new FutureTask<>(() -> "never run");
        Crew.start("submitter", 1, () -> sink = discarded.get());
    }

    static void lostNotify() throws Exception {
        Object ready = new Object();
        runToEnd("early", () -> {
            synchronized (ready) {
                ready.notifyAll();
    }
});
        Thread late = Crew.factory("late").newThread(Stage.unchecked(() -> {
            synchronized (ready) {
                ready.wait();
        }
        }));
        if (!Boolean.getBoolean("virtual")) late.setDaemon(false);
        late.start();
        }

        static void missingParties() {
            CyclicBarrier barrier = new CyclicBarrier(4);
            Crew.start("rower", 3, () -> barrier.await());
            Phaser phaser = new Phaser(3);
            Crew.start("dancer", 2, () -> phaser.arriveAndAwaitAdvance());
        }

        /** As an asynchronous appender has it. Its worker gives up after one event. */
        static final class Appender {
            static final Appender INSTANCE = new Appender();
            final BlockingQueue<String> events = new ArrayBlockingQueue<>(4);
            final Thread worker = Crew.factory("appender").newThread(Stage.unchecked(() -> sink = events.take()));
        }

        static void deadConsumer() throws Exception {
            Appender.INSTANCE.worker.start();
            Crew.start("logger", 6, () -> {
                while (true) Appender.INSTANCE.events.put("event");
            });
            Appender.INSTANCE.worker.join();
        }

        static final class Step {
            final BlockingQueue<Integer> inbox = new LinkedBlockingQueue<>(2);
            Step next;

            void accept(int item) throws InterruptedException {
                inbox.put(item);
            }

            void work() throws InterruptedException {
                while (true) {
                    int item = inbox.take();
                    if (next == null) sleepLong();
                    next.accept(item);
                    next.accept(item);
                }
            }
        }

        static void stalledPipeline() {
            Step parse = new Step(), store = new Step();
            parse.next = store;
            KEPT.add(parse);
            Crew.start("parser", 1, parse::work);
            Crew.start("storer", 1, store::work);
            Crew.start("feeder", 2, () -> {
                while (true) parse.accept(1);
            });
        }

        static void collect() {
            System.gc();
        }

        static void selfFeeding() throws Exception {
            Step crawl = new Step();
            KEPT.add(crawl.next = crawl);
            crawl.accept(1);
            Crew.start("crawler", 1, crawl::work);
        }

        static final class Bulkhead {
            static final Semaphore LEAKY = new Semaphore(2), SLOW = new Semaphore(2), NESTED = new Semaphore(2);

            static void call(Semaphore permits, Stage.Action action) throws Exception {
                permits.acquire();
                try {
                    action.run();
                } finally {
                    permits.release();
                }
            }

            static void callCarelessly(boolean fails) throws InterruptedException {
                if (!LEAKY.tryAcquire(1, TimeUnit.HOURS) || fails) return;
                LEAKY.release();
            }
        }

        static void leakedPermits() throws Exception {
            for (int i = 0; i < 2; i++) Bulkhead.callCarelessly(true);
            Crew.start("starved", 4, () -> Bulkhead.callCarelessly(false));
        }

        static void slowHolders() throws Exception {
            Crew.start("hoarder", 2, () -> Bulkhead.call(Bulkhead.SLOW, Signals::sleepLong));
            while (Bulkhead.SLOW.availablePermits() > 0) Thread.sleep(1);
            Crew.start("patient", 3, () -> Bulkhead.call(Bulkhead.SLOW, () -> {}));
        }

        static void nestedPermits() {
            CountDownLatch both = new CountDownLatch(2);
            Crew.start("nester", 2, () -> {
                Bulkhead.NESTED.acquire();
                Stage.meet(both);
                Bulkhead.NESTED.acquire();
                Bulkhead.NESTED.release(2);
            });
        }

        static final class Startup {
            static final CountDownLatch LOADED = new CountDownLatch(1);
            static final Object CONFIG = new Object();

            static void load() {
                synchronized (CONFIG) {
                    LOADED.countDown();
                }
            }
        }

        static void latchUnderLock() {
        Crew.start("starter", 1, () -> {
            synchronized (Startup.CONFIG) {
                Crew.start("loader", 1, Startup::load);
                Startup.LOADED.await();
        }
        });
        }

        static final class Mailbox {
            final ArrayDeque<String> letters = new ArrayDeque<>();

            synchronized void post() {
                letters.add("letter");
                notifyAll();
            }

            synchronized String next() throws InterruptedException {
                while (letters.isEmpty()) wait();
                return letters.remove();
            }
        }

        static void nestedMonitors() {
            Mailbox mailbox = new Mailbox();
            Object office = new Object();
            KEPT.add(mailbox);
        Crew.start("clerk", 1, () -> {
            synchronized (office) {
                Crew.start("postman", 1, () -> {
                    synchronized (office) {
                        mailbox.post();
                    }
                });
        sink = mailbox.next();
        }
        });
        }

        static void stampedAgain() {
            StampedLock lock = new StampedLock();
            KEPT.add(lock);
            Crew.start("stamper", 1, () -> {
                long outer = lock.writeLock();
                lock.unlockRead(lock.readLock());
                lock.unlockWrite(outer);
            });
        }

        /** In each, the reader that matters is not the lock's first. */
        static void readers() throws Exception {
            ReadWriteLock upgraded = new ReentrantReadWriteLock(), crossed = new ReentrantReadWriteLock();
            ReentrantReadWriteLock slow = new ReentrantReadWriteLock();
            Object index = new Object();
            CountDownLatch reading = new CountDownLatch(6);
            ReadWriteLock[] all = {upgraded, crossed, slow};
            for (ReadWriteLock each : all) each.readLock().lock();
            Crew.start("upgrader", 1, () -> {
                upgraded.readLock().lock();
                Stage.meet(reading);
                upgraded.writeLock().lock();
            });
            Crew.start("searcher", 1, () -> {
                crossed.readLock().lock();
                Stage.meet(reading);
                synchronized (index) {
                    sink = index;
                }
            });
        Crew.start("indexer", 1, () -> {
            synchronized (index) {
                Stage.meet(reading);
                crossed.writeLock().lock();
        }
        });
        Crew.start("exporter", 2, () -> {
            slow.readLock().lock();
            Stage.meet(reading);
            sleepLong();
        });
        Stage.meet(reading);
        for (ReadWriteLock each : all) each.readLock().unlock();
        Crew.start("updater", 1, () -> slow.writeLock().lock());
        while (!slow.hasQueuedThreads()) Thread.sleep(1);
        Crew.start("viewer", 5, () -> slow.readLock().lock());
        }

        static void forgottenExecutor() {
            ExecutorService uploads = Executors.newSingleThreadExecutor(task -> new Thread(task, "uploader"));
            KEPT.add(uploads);
            uploads.execute(() -> {});
        }

        /** Ends main at its first attempt to read. */
        static void leaveMain() {
            System.setIn(new ByteArrayInputStream(new byte[0]));
        }

        static void exitWith(String name, Stage.Action hook) {
            Runtime.getRuntime().addShutdownHook(new Thread(Stage.unchecked(hook), name));
            Stage.start("stopper", () -> System.exit(0));
        }

        static void exitInHook() {
            exitWith("flusher", () -> System.exit(1));
        }

        static void blockedHook() throws Exception {
            Thread worker = Stage.start("worker", Signals::sleepLong);
            exitWith("drainer", worker::join);
        }

        public static void main(String[] args) throws Exception {
            Troubles.play(Signals.class, args);
        }
        }
