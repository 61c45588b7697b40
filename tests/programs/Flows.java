import java.net.InetAddress;
import java.net.ServerSocket;
import java.util.ArrayList;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.Executors;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.RejectedExecutionHandler;
import java.util.concurrent.Semaphore;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReadWriteLock;
import java.util.concurrent.locks.ReentrantReadWriteLock;

/** Programs in good health that look like those of Signals. Each argument names a method here. */
public class Flows {
    static final BlockingQueue<Integer> BATCH = new ArrayBlockingQueue<>(2);
    static final CountDownLatch GATE = new CountDownLatch(1);
    static volatile Object sink;

    static void produce(String name, int count, BlockingQueue<Integer> queue) {
        Crew.start(name, count, () -> {
            while (true) queue.put(1);
        });
    }

    static void consume(BlockingQueue<Integer> queue, int producers, int milliseconds) {
        produce("producer", producers, queue);
        Crew.start("consumer", 1, () -> {
            for (;; Thread.sleep(milliseconds)) sink = queue.take();
        });
    }

    static void backPressure() {
        consume(new ArrayBlockingQueue<>(1), 6, 20);
        consume(new SynchronousQueue<>(), 30, 400);
        consume(new LinkedBlockingQueue<>(4), 6, 3000);
        consume(new LinkedBlockingQueue<>(4), 250, 400);
    }

    static void periodicDrain() {
        produce("batcher", 6, BATCH);
        Executors.newScheduledThreadPool(1, Crew.factory("drainer"))
            .scheduleAtFixedRate(() -> BATCH.drainTo(new ArrayList<>()), 1, 1, TimeUnit.HOURS);
    }

    static void blockingSubmit() {
        RejectedExecutionHandler waitForRoom = (task, pool) -> Stage.unchecked(() -> pool.getQueue().put(task)).run();
        ThreadPoolExecutor pool = new ThreadPoolExecutor(
            1, 1, 0, TimeUnit.SECONDS, new ArrayBlockingQueue<>(1), Crew.factory("slow worker"), waitForRoom);
        Crew.start("submitter", 1, () -> {
            while (true) pool.execute(Stage.unchecked(() -> Thread.sleep(3000)));
        });
    }

    static void turningPermits() {
        for (int milliseconds : new int[] {20, 3000}) {
            Semaphore permits = new Semaphore(2, true);
            Crew.start("borrower", 8, () -> {
                while (true) Signals.Bulkhead.call(permits, () -> Thread.sleep(milliseconds));
            });
        }
    }

    static void rounds() {
        CyclicBarrier barrier = new CyclicBarrier(7);
        Crew.start("quick", 6, () -> {
            while (true) barrier.await();
        });
        Crew.start("slow", 1, () -> {
            for (;; Thread.sleep(3000)) barrier.await();
        });
        Crew.start("asker", 1, () -> {
            while (true) {
                CompletableFuture<String> reply = new CompletableFuture<>();
                Crew.start("replier", 1, () -> {
                    Thread.sleep(3000);
                    reply.complete("done");
                });
                sink = reply.get();
            }
        });
    }

    static void readersAndWriters() {
        ReadWriteLock lock = new ReentrantReadWriteLock();
        for (Lock side : new Lock[] {lock.readLock(), lock.readLock(), lock.writeLock()}) {
            Crew.start("locker", 1, () -> {
                for (;; Thread.sleep(5)) {
                    side.lock();
                    Thread.sleep(20);
                    side.unlock();
                }
            });
        }
    }

    static void idleWorkers() {
        BlockingQueue<Integer> work = new LinkedBlockingQueue<>();
        Signals.Mailbox mailbox = new Signals.Mailbox();
        Semaphore signal = new Semaphore(0);
        Signals.KEPT.add(new Object[] {work, mailbox, signal});
        Crew.start("taker", 6, () -> sink = work.take());
        Crew.start("reader", 6, () -> sink = mailbox.next());
        Crew.start("signalled", 6, () -> {
            while (true) signal.acquire();
        });
        Crew.start("keeper", 1, () -> new CountDownLatch(1).await());
    }

    static void awaitShutdown() throws InterruptedException {
        Runtime.getRuntime().addShutdownHook(new Thread(() -> GATE.countDown()));
        Crew.start("service", 6, () -> GATE.await());
        CountDownLatch latch = new CountDownLatch(1);
        Runtime.getRuntime().addShutdownHook(new Thread(latch::countDown));
        System.out.println("READY");
        latch.await();
    }

    static void serverWithoutMain() throws Exception {
        ServerSocket server = new ServerSocket(0, 1, InetAddress.getLoopbackAddress());
        Stage.start("acceptor", server::accept);
        Signals.forgottenExecutor();
        Signals.leaveMain();
    }

    public static void main(String[] args) throws Exception {
        Troubles.play(Flows.class, args);
    }
}
