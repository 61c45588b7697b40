import java.io.PipedInputStream;
import java.io.PipedOutputStream;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Timer;
import java.util.TimerTask;
import java.util.concurrent.*;
import java.util.concurrent.locks.Condition;
import java.util.concurrent.locks.LockSupport;
import java.util.concurrent.locks.ReentrantLock;
import java.util.concurrent.locks.ReentrantReadWriteLock;
import java.util.function.Supplier;

/**
 * Every wait that records no owner, on objects that nothing alive can reach, and programs that only look so. Threads
 * are named after their waits. -Drunner is daemon, platform or task; -Dreach is waiter, stuck or ended.
 */
public class Forgotten {
    private static final Map<String, Supplier<Stage.Action>> WAITS = new LinkedHashMap<>();
    private static final Map<Integer, Session> SESSIONS = new ConcurrentHashMap<>();
    private static final List<Object> KEPT = new ArrayList<>();
    private static final int CROWD = Integer.getInteger("crowd", 3000);
    private static volatile boolean isLoaded, isStopped;

    interface Use<T> {
        void accept(T object) throws Exception;
    }

    static <T> void define(String name, Supplier<T> maker, Use<T> use) {
        WAITS.put(name, () -> {
            T object = maker.get();
            return () -> use.accept(object);
        });
    }

    static {
        define("arrayTake", () -> new ArrayBlockingQueue<>(1), queue -> queue.take());
        define("linkedTake", LinkedBlockingQueue::new, queue -> queue.take());
        define("dequeTake", LinkedBlockingDeque::new, queue -> queue.takeLast());
        define("priorityTake", PriorityBlockingQueue::new, queue -> queue.take());
        define("delayTake", DelayQueue::new, queue -> queue.take());
        define("handTake", SynchronousQueue::new, queue -> queue.take());
        define("transferTake", LinkedTransferQueue::new, queue -> queue.take());
        define("handPut", SynchronousQueue::new, queue -> queue.put("late"));
        define("transfer", LinkedTransferQueue::new, queue -> queue.transfer("late"));
        define("put", () -> new ArrayBlockingQueue<>(1), queue -> {
            while (true) queue.put("more");
        });
        define("pill", LinkedBlockingQueue::new, queue -> {
            while (!queue.take().equals("stop")) System.out.println();
        });
        define("completion", () -> new ExecutorCompletionService<>(Runnable::run), service -> {
            service.submit(() -> 1);
            for (int i = 0; i < 2; i++) service.take();
        });
        define("latch", () -> new CountDownLatch(1), latch -> latch.await());
        define("semaphore", () -> new Semaphore(0), semaphore -> semaphore.acquire());
        define("condition", ReentrantLock::new, lock -> {
            lock.lock();
            awaitSignal(lock.newCondition());
        });
        define("monitor", Object::new, Forgotten::awaitNotice);
        define("task", () -> new FutureTask<>(() -> 1), task -> task.get());
        define("future", CompletableFuture::new, future -> future.get());
        define("phaser", () -> new Phaser(2), phaser -> phaser.arriveAndAwaitAdvance());
        define("exchanger", Exchanger::new, exchanger -> exchanger.exchange("mine"));
        define("barrier", () -> new CyclicBarrier(2), barrier -> barrier.await());
        define("park", Object::new, object -> {
            LockSupport.park();
            System.out.println(object);
        });
    }

    static void awaitNotice(Object monitor) throws InterruptedException {
        synchronized (monitor) {
            monitor.wait();
        }
    }

    static void awaitSignal(Condition condition) throws InterruptedException {
        condition.await();
    }

    static void start(String name, Stage.Action action) {
        String runner = System.getProperty("runner", "daemon");
        if (runner.equals("task"))
            Executors.newSingleThreadExecutor(Crew.factory(name)).execute(Stage.unchecked(action));
        else if (runner.equals("platform"))
            new Thread(Stage.unchecked(action), name + "-1").start();
        else
            Crew.start(name, 1, action);
    }

    static void all() {
        String reach = System.getProperty("reach", "waiter");
        List<Object> actions = new ArrayList<>();
        WAITS.forEach((name, maker) -> {
            Stage.Action action = maker.get();
            actions.add(action);
            start(name, action);
        });
        if (reach.equals("ended")) KEPT.add(Stage.start("ended", actions::size));
        BlockingQueue<Object> orders = new LinkedBlockingQueue<>();
        if (reach.equals("stuck")) start("keeper", () -> actions.remove(orders.take()));
    }

    static void feeders() {
        BlockingQueue<String> pings = new LinkedBlockingQueue<>(), pongs = new LinkedBlockingQueue<>();
        start("ping", () -> pings.put(pongs.take()));
        start("pong", () -> pongs.put(pings.take()));
    }

    static void selfJoin() {
        start("joiner", () -> Thread.currentThread().join());
    }

    static void neverShutDown() throws Exception {
        ExecutorService executor = Executors.newFixedThreadPool(2);
        executor.submit(() -> 1).get();
        start("closer", () -> executor.awaitTermination(1, TimeUnit.DAYS));
    }

    static void unwrittenPipe() throws Exception {
        PipedInputStream pipe = new PipedInputStream(new PipedOutputStream());
        start("piper", pipe::read);
    }

    static void unsetFlag() {
        start("poller", () -> {
            while (!isLoaded) Thread.sleep(100);
        });
    }

    static void sleepingHolders() throws Exception {
        ReentrantReadWriteLock shared = new ReentrantReadWriteLock();
        Stage.start("reader", Thread.State.TIMED_WAITING, () -> {
            shared.readLock().lock();
            Thread.sleep(10_000_000);
        });
        Stage.start("writer", Thread.State.WAITING, shared.writeLock()::lock);
        Stage.start("holder", Thread.State.TIMED_WAITING, Forgotten::sleepLocked);
        Stage.start("second", Thread.State.BLOCKED, Forgotten::sleepLocked);
    }

    static synchronized void sleepLocked() throws InterruptedException {
        Thread.sleep(10_000_000);
    }

    static void crowds() {
        for (int i = 0; i < CROWD; i++) {
            start("taker", WAITS.get("linkedTake").get());
            start("giver", WAITS.get("handPut").get());
        }
    }

    static final class Session {
        final BlockingQueue<String> mailbox = new LinkedBlockingQueue<>();

        void serve() throws InterruptedException {
            while (true) System.out.println(mailbox.take());
        }
    }

    static void sessions() {
        for (int i = 0; i < CROWD; i++) {
            Session session = new Session();
            SESSIONS.put(i, session);
            start("session", session::serve);
        }
    }

    /** Each session is dropped when the next but nine begins, and its thread is left behind. */
    static void droppedSessions() {
        for (int i = 0; i < CROWD; i++) {
            Session session = new Session();
            SESSIONS.put(i % 10, session);
            start("session", session::serve);
        }
    }

    static void arrive(Stage.Action visit) {
        Crew.start("visitor", CROWD, visit);
        Stage.start("door", () -> {
            while (true) {
                Crew.start("visitor", 2, visit);
                Thread.sleep(10);
            }
        });
    }

    static void growingSleepers() {
        arrive(() -> {
            while (true) Thread.sleep(60_000);
        });
    }

    static void growingReaders() throws Exception {
        ServerSocket server = new ServerSocket(0, 4000, InetAddress.getLoopbackAddress());
        KEPT.add(server);
        arrive(() -> new Socket(server.getInetAddress(), server.getLocalPort()).getInputStream().read());
    }

    /** As many leave as come. */
    static void passingVisitors() throws Exception {
        Semaphore leave = new Semaphore(0, true);
        Crew.start("visitor", CROWD, () -> leave.tryAcquire(1, TimeUnit.DAYS));
        Stage.start("door", () -> {
            while (true) {
                Crew.start("visitor", 2, () -> leave.tryAcquire(1, TimeUnit.DAYS));
                leave.release(2);
                Thread.sleep(10);
            }
        });
    }

    static void consumers() throws Exception {
        Session kept = new Session();
        KEPT.add(kept);
        start("ofStatic", kept::serve);
        BlockingQueue<String> fed = new LinkedBlockingQueue<>(), timed = new LinkedBlockingQueue<>();
        start("ofThread", () -> fed.take());
        Stage.start("producer", () -> {
            Thread.sleep(1_000_000);
            fed.put("at last");
        });
        start("ofTimer", () -> timed.take());
        new Timer().schedule(new TimerTask() {
            public void run() {
                timed.add("at last");
            }
        }, 1_000_000);
        start("untilStopped", () -> {
            while (!isStopped) Thread.sleep(100);
        });
        start("keepAlive", () -> new LinkedBlockingQueue<>().take());
        Executors.newFixedThreadPool(2).submit(() -> 1).get();
    }

    public static void main(String[] scenes) throws Exception {
        if (WAITS.containsKey(scenes[0])) {
            Stage.start("stage", Stage::serve);
            WAITS.get(scenes[0]).get().run();
        }
        for (String scene : scenes) Forgotten.class.getDeclaredMethod(scene).invoke(null);
        Stage.serve();
    }
}
