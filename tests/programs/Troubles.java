import static java.lang.Thread.State.BLOCKED;
import static java.lang.Thread.State.TIMED_WAITING;
import static java.lang.Thread.State.WAITING;

import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.net.DatagramPacket;
import java.net.DatagramSocket;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.channels.ServerSocketChannel;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorCompletionService;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.concurrent.LinkedBlockingDeque;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.Condition;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import java.util.concurrent.locks.ReentrantReadWriteLock;
import java.util.stream.IntStream;

/** Each argument, and then each line of input, names a method here that gets some threads into trouble. */
public class Troubles {
    static final class Ledger {}

    static final class Connection {}

    static final List<Object> KEPT = new ArrayList<>();
    static final CountDownLatch BOTH_INITIALIZING = new CountDownLatch(2), BOTH_STREAMING = new CountDownLatch(2);
    static final CountDownLatch PASSED = new CountDownLatch(1);
    static volatile long sink;

    static void enter(Object monitor) {
        synchronized (monitor) {
            sink++;
        }
    }

    static void hold(Object monitor, Stage.Action action) throws Exception {
        synchronized (monitor) {
            action.run();
        }
    }

    static void awaitFrame(Thread thread, String method) throws InterruptedException {
        while (true) {
            for (StackTraceElement frame : thread.getStackTrace()) {
                if (frame.getMethodName().startsWith(method)) return;
            }
            Thread.sleep(1);
        }
    }

    static void transfer(Ledger ledger, Lock audit, CountDownLatch both) throws InterruptedException {
        synchronized (ledger) {
            Stage.meet(both);
            audit.lock();
        }
    }

    /** Three of a kind, with two threads behind each. */
    static void deadlock() throws Exception {
        for (int i = 0; i < 3; i++) {
            Ledger ledger = new Ledger();
            ReentrantLock audit = new ReentrantLock();
            CountDownLatch both = new CountDownLatch(2);
            Thread deposit = Stage.start("deposit", () -> transfer(ledger, audit, both));
            Stage.start("withdrawal", BLOCKED, () -> {
                audit.lock();
                Stage.meet(both);
                enter(ledger);
            });
            while (!audit.hasQueuedThreads()) Thread.sleep(1);
            Stage.await(deposit, WAITING);
            for (int j = 0; j < 2; j++) Stage.start("teller", BLOCKED, () -> enter(ledger));
        }
    }

    static void timedDeadlock() throws Exception {
        Ledger ledger = new Ledger();
        Lock lock = new ReentrantLock();
        CountDownLatch both = new CountDownLatch(2);
        Thread patient = Stage.start("patient", () -> hold(ledger, () -> {
            Stage.meet(both);
            lock.tryLock(1, TimeUnit.DAYS);
        }));
        Stage.start("stubborn", BLOCKED, () -> {
            lock.lock();
            Stage.meet(both);
            enter(ledger);
        });
        Stage.await(patient, TIMED_WAITING);
    }

    /** jstack sees none of these three. */
    static void joinDeadlock() throws Exception {
        Ledger joined = new Ledger(), awaited = new Ledger();
        Stage.start(
            "joiner", WAITING, () -> hold(joined, () -> Stage.start("joined", BLOCKED, () -> enter(joined)).join()));
        Stage.start("getter", WAITING, () -> {
            FutureTask<Object> task = new FutureTask<>(() -> enter(awaited), null);
            synchronized (awaited) {
                Stage.start("runner", BLOCKED, task::run);
                task.get();
            }
        });
        ReentrantReadWriteLock lock = new ReentrantReadWriteLock();
        Stage.start("upgrader", WAITING, () -> {
            lock.readLock().lock();
            lock.writeLock().lock();
        });
    }

    /** The sleeper has been signalled, so its time limit no longer counts. */
    static void relock(String name, Lock lock, Lock taken) throws Exception {
        Ledger ledger = new Ledger();
        Condition condition = lock.newCondition();
        Stage.start(name, TIMED_WAITING, () -> hold(ledger, () -> {
            lock.lock();
            condition.await(1, TimeUnit.DAYS);
        }));
        Stage.start("signaller", BLOCKED, () -> {
            lock.lock();
            condition.signal();
            taken.lock();
            lock.unlock();
            enter(ledger);
        });
    }

    static void relockers() throws Exception {
        Lock lock = new ReentrantLock();
        relock("relocker", lock, lock);
    }

    static void writerRelocks() throws Exception {
        ReentrantReadWriteLock lock = new ReentrantReadWriteLock();
        relock("relocker", lock.writeLock(), lock.readLock());
    }

    static void futureCircle() throws Exception {
        Ledger ledger = new Ledger();
        Stage.start("asker", WAITING, () -> hold(ledger, () -> {
            CompletableFuture.runAsync(() -> enter(ledger), task -> Stage.start("helper", task::run)).join();
        }));
    }

    static void forkJoinCircle() throws Exception {
        Ledger ledger = new Ledger();
        CountDownLatch started = new CountDownLatch(2);
        Stage.start("asker", WAITING, () -> hold(ledger, () -> {
            Future<?> task = new ForkJoinPool(1).submit(Stage.unchecked(() -> {
                Stage.meet(started);
                enter(ledger);
            }));
            Stage.meet(started);
            task.get();
        }));
    }

    static void meetInitializing() {
        Stage.unchecked(() -> Stage.meet(BOTH_INITIALIZING)).run();
    }

    static final class Chicken {
        static {
            meetInitializing();
            Egg.use();
        }

        static void use() {}
    }

    static final class Egg {
        static {
            meetInitializing();
            Chicken.use();
        }

        static void use() {}
    }

    static final class Parallel {
        static final int SUM = IntStream.range(0, 2).parallel().map(Troubles::meetInPool).map(each -> each + 1).sum();

        static void use() {}
    }

    /** Makes sure that the pool takes one half. */
    static int meetInPool(int number) {
        Stage.unchecked(() -> Stage.meet(BOTH_STREAMING)).run();
        return number;
    }

    /** A thread that waits for a class calls itself RUNNABLE, so the test has to watch for these. */
    static void classDeadlock() {
        Stage.start("chicken", () -> Chicken.use());
        Stage.start("egg", () -> Egg.use());
        Stage.start("streamer", () -> Parallel.use());
    }

    static void endedOwner() throws Exception {
        Lock lock = new ReentrantLock();
        ReentrantReadWriteLock shared = new ReentrantReadWriteLock();
        Stage.start("careless", lock::lock).join();
        for (int i = 0; i < 6; i++) Stage.start("heir", WAITING, () -> lock.lock());
        Stage.start("careless reader", shared.readLock()::lock).join();
        Stage.start("writer", WAITING, () -> shared.writeLock().lock());
    }

    /** It comes last, since a new thread can take over the ended one's record, and with it the monitor. */
    static void endedMonitorOwner() throws Exception {
        Ledger ledger = new Ledger();
        CountDownLatch entered = new CountDownLatch(1);
        Thread heir = Stage.start("monitor heir", WAITING, () -> {
            entered.await();
            enter(ledger);
        });
        Stage.start("careless native", () -> Faults.enterForGood(ledger)).join();
        entered.countDown();
        Stage.await(heir, BLOCKED);
    }

    static int query(Connection connection, Socket socket) throws Exception {
        synchronized (connection) {
            return socket.getInputStream().read();
        }
    }

    static void queue() throws Exception {
        ServerSocket silent = new ServerSocket(0, 1, InetAddress.getLoopbackAddress());
        Socket socket = new Socket(silent.getInetAddress(), silent.getLocalPort());
        KEPT.add(silent);
        Connection connection = new Connection();
        Lock cache = new ReentrantLock();
        awaitFrame(Stage.start("querier", () -> query(connection, socket)), "read");
        Stage.start("refresher", BLOCKED, () -> {
            cache.lock();
            query(connection, socket);
        });
        for (int i = 0; i < 8; i++) Stage.start("request-" + i, WAITING, () -> cache.lock());
    }

    /** The first reader leaves, and the lock knows of no other. */
    static void queueBehindSecondReader() throws Exception {
        ReentrantReadWriteLock lock = new ReentrantReadWriteLock();
        lock.readLock().lock();
        Stage.start("second reader", lock.readLock()::lock).join();
        lock.readLock().unlock();
        Stage.start("late writer", WAITING, () -> lock.writeLock().lock());
        for (int i = 0; i < 20; i++) Stage.start("late reader", WAITING, () -> lock.readLock().lock());
    }

    static void passingQueue() throws Exception {
        Ledger ledger = new Ledger();
        Stage.start("brief", WAITING, () -> hold(ledger, () -> PASSED.await()));
        for (int i = 0; i < 6; i++) KEPT.add(Stage.start("passer", BLOCKED, () -> enter(ledger)));
    }

    static void pass() throws Exception {
        PASSED.countDown();
        for (Object each : KEPT) {
            if (each instanceof Thread) ((Thread) each).join();
        }
    }

    static void oddNames() throws Exception {
        Lock lock = new ReentrantLock();
        Stage.start(System.getProperty("hostile"), lock::lock).join();
        Stage.start("odd \u202e\0\n\ud800 \u7dda", WAITING, () -> lock.lockInterruptibly());
    }

    static void hoard() {
        Hoards.some();
    }

    static void hogInTurn(Lock lock) throws InterruptedException {
        while (true) {
            lock.lock();
            Thread.sleep(150);
            lock.unlock();
        }
    }

    static void convoy() throws Exception {
        ReentrantLock lock = new ReentrantLock(true);
        for (int i = 0; i < 40; i++) Stage.start("hog-" + i, () -> hogInTurn(lock));
        while (lock.getQueueLength() < 30) Thread.sleep(1);
    }

    /** One thread will not stop for a safepoint. The other does so at once. */
    static void spin() {
        for (int i = 0; i < 20_000; i++) sink = Stuck.spin(20);
        Stage.start("obedient", () -> {
            while (true) sink++;
        });
        Stage.start("spinner", () -> sink = Stuck.spin(Integer.MAX_VALUE - 1000));
    }

    static void spinAndCollect() throws InterruptedException {
        spin();
        for (;; Thread.sleep(20)) System.gc();
    }

    interface PoolTask {
        void run(ThreadPoolExecutor pool) throws Exception;
    }

    /** Has every worker run the task, and returns once they all wait in it. */
    static ThreadPoolExecutor fill(String name, int size, BlockingQueue<Runnable> queue, PoolTask task)
        throws Exception {
        List<Thread> workers = new ArrayList<>();
        ThreadPoolExecutor pool = new ThreadPoolExecutor(size, size, 0, TimeUnit.SECONDS, queue, worker -> {
            workers.add(new Thread(() -> worker.run(), name));
            return workers.get(workers.size() - 1);
        });
        CountDownLatch started = new CountDownLatch(size), passed = new CountDownLatch(size);
        for (int i = 0; i < size; i++) {
            pool.execute(Stage.unchecked(() -> {
                Stage.meet(started);
                passed.countDown();
                task.run(pool);
            }));
        }
        passed.await();
        for (Thread worker : workers) Stage.await(worker, WAITING);
        return pool;
    }

    static void starvedExecutors() throws Exception {
        Callable<Integer> inner = () -> 1;
        fill("submitter", 3, new LinkedBlockingQueue<>(), pool -> pool.submit(inner).get());
        fill("chainer", 2, new ArrayBlockingQueue<>(9),
            pool -> CompletableFuture.supplyAsync(() -> 1, pool).thenApply(number -> number + 1).join());
        fill("counter", 2, new LinkedBlockingQueue<>(), pool -> {
            CountDownLatch done = new CountDownLatch(1);
            pool.submit(() -> done.countDown());
            done.await();
        });
        fill("taker", 1, new LinkedBlockingDeque<>(), pool -> {
            ExecutorCompletionService<Integer> service = new ExecutorCompletionService<>(pool);
            service.submit(inner);
            service.take();
        });
    }

    /** JDK 9 and later. */
    static void starvedUntilTimeout() throws Exception {
        fill("hopeful", 1, new LinkedBlockingQueue<>(), pool -> {
            CompletableFuture<Integer> inner = CompletableFuture.supplyAsync(() -> 1, pool);
            CompletableFuture.class.getMethod("orTimeout", long.class, TimeUnit.class).invoke(inner, 1, TimeUnit.DAYS);
            inner.thenApply(number -> number + 1).join();
        });
    }

    static void starvedFromOutside() throws Exception {
        Lock lock = new ReentrantLock();
        Stage.start("outsider", () -> {
            lock.lock();
            fill("insider", 2, new LinkedBlockingQueue<>(), pool -> lock.lock()).submit(() -> 1).get();
        });
    }

    static void lockLeftByTask() throws Exception {
        Lock lock = new ReentrantLock();
        fill("forgetful", 1, new LinkedBlockingQueue<>(), pool -> lock.lock());
        for (int i = 0; i < 5; i++) Stage.start("locked out", WAITING, () -> lock.lock());
    }

    /** Each task waits for a reply that another thread gives. The queued ones hold it too, through their client. */
    static final class Client implements Runnable {
        volatile CountDownLatch reply = new CountDownLatch(0);

        public void run() {
            reply = new CountDownLatch(1);
            Stage.unchecked(reply::await).run();
        }
    }

    static void busyExecutor() throws Exception {
        Client client = new Client();
        ThreadPoolExecutor busy = fill("busy", 1, new LinkedBlockingQueue<>(), pool -> client.run());
        for (int i = 0; i < 9; i++) busy.execute(client);
        KEPT.add(client);
    }

    static void reply() throws Exception {
        Client client = (Client) KEPT.get(0);
        CountDownLatch reply = client.reply;
        reply.countDown();
        while (client.reply == reply) Thread.sleep(1);
    }

    /** One pool stands at a gate that nobody can open, and another waits for it. */
    static void gatedExecutors() throws Exception {
        CountDownLatch gate = new CountDownLatch(1);
        ThreadPoolExecutor gated = fill("gated", 2, new LinkedBlockingQueue<>(), pool -> gate.await());
        Future<?> elsewhere = gated.submit(Stage.unchecked(gate::await));
        fill("dependent", 2, new LinkedBlockingQueue<>(), pool -> elsewhere.get()).submit(() -> 1);
    }

    /** A launcher may run a server's main method in a thread of its own. */
    static final class Launched {
        public static void main(String[] args) throws InterruptedException {
            Thread.currentThread().join();
        }
    }

    /** What looks like one trouble or another, and is none. */
    static void calm() throws Exception {
        fill("idle", 6, new LinkedBlockingQueue<>(), pool -> {});
        Thread service = Stage.start("service", WAITING, Stage::parkForever);
        for (int i = 0; i < 6; i++) Stage.start("mourner", WAITING, service::join);
        Stage.start("keeper", WAITING, () -> Launched.main(null));
        ServerSocketChannel server = ServerSocketChannel.open();
        server.bind(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0));
        for (int i = 0; i < 7; i++) awaitFrame(Stage.start("acceptor", server::accept), "accept");
        DatagramSocket socket = new DatagramSocket(0, InetAddress.getLoopbackAddress());
        for (int i = 0; i < 7; i++)
            awaitFrame(Stage.start("receiver", () -> socket.receive(new DatagramPacket(new byte[1], 1))), "receive");
        Ledger ledger = new Ledger();
        Stage.start("holder", WAITING, () -> hold(ledger, () -> Stage.parkForever()));
        for (int i = 0; i < 2; i++) Stage.start("one of two", BLOCKED, () -> enter(ledger));
        Lock released = new ReentrantLock();
        Stage
            .start("tidy",
                () -> {
                    released.lock();
                    released.unlock();
                })
            .join();
        Stage.start("successor", WAITING, () -> {
            released.lock();
            released.newCondition().await();
        });
    }

    static void play(Class<?> script, String[] scenes) throws Exception {
        for (String scene : scenes) script.getDeclaredMethod(scene).invoke(null);
        System.out.println("READY");
        BufferedReader input = new BufferedReader(new InputStreamReader(System.in, "UTF-8"));
        for (String scene; (scene = input.readLine()) != null; System.out.println("DONE"))
            script.getDeclaredMethod(scene).invoke(null);
    }

    public static void main(String[] args) throws Exception {
        play(Troubles.class, args);
    }
}
