import com.sun.net.httpserver.HttpExchange;
import java.io.IOException;
import java.io.PipedInputStream;
import java.io.PipedOutputStream;
import java.lang.reflect.Method;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Timer;
import java.util.TimerTask;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.LockSupport;
import java.util.concurrent.locks.ReentrantLock;

/** Outages and their healthy twins, behind the layers that services have. Each argument names a method here. */
public class Services {
    static final List<Object> BEANS = Collections.synchronizedList(new ArrayList<>());
    static final long HOUR = 3_600_000;

    static <T> T bean(T bean) {
        BEANS.add(bean);
        return bean;
    }

    static void handle(HttpExchange exchange, Stage.Action action) {
        Stage.unchecked(action).run();
    }

    static void requests(String name, int count, Stage.Action action) {
        Crew.start(name, count, () -> handle(null, action));
    }

    static ExecutorService single(String name) {
        return Executors.newFixedThreadPool(1, Crew.factory(name));
    }

    static void queueTwice(String name, Stage.Action task) {
        ExecutorService executor = single(name);
        for (int i = 0; i < 2; i++) executor.execute(Stage.unchecked(task));
    }

    static TimerTask task(Stage.Action action) {
        return new TimerTask() {
            @Override
            public void run() {
                Stage.unchecked(action).run();
            }
        };
    }

    static void leftLock() throws Exception {
        Lock lock = bean(new ReentrantLock());
        single("careless").submit(lock::lock).get();
        Crew.start("locker", 2, lock::lock);
    }

    static void stuckTimer() {
        Timer timer = bean(new Timer("clock-1", true));
        timer.schedule(task(Stage::parkForever), 0);
        timer.schedule(task(Thread::yield), 100);
    }

    static void shutGate() {
        CountDownLatch ready = bean(new CountDownLatch(1));
        requests("early", 2, ready::await);
    }

    static void leakedQueuePool() {
        BlockingQueue<Object> pool = bean(new ArrayBlockingQueue<>(1));
        requests("borrower", 2, () -> pool.add(pool.poll(1, TimeUnit.HOURS)));
    }

    static void closingUnderLock() {
        Lock lock = bean(new ReentrantLock());
        ExecutorService executor = single("flusher");
        Crew.start("closer", 1, () -> {
            lock.lock();
            executor.execute(lock::lock);
            executor.shutdown();
            executor.awaitTermination(1, TimeUnit.DAYS);
        });
    }

    static void connect(int attempt) throws IOException {
        throw new IOException("refused " + attempt);
    }

    static void countedRetries() {
        queueTwice("retrier", () -> {
            for (int attempt = 0;; attempt++) {
                try {
                    connect(attempt);
                    return;
                } catch (IOException e) {
                    Thread.sleep(50);
                }
            }
        });
    }

    static void longJobs() {
        queueTwice("counter", () -> {
            for (int row = 0; row < 100_000; row++) Thread.sleep(20);
        });
        queueTwice("iterator", () -> {
            for (int pause : Collections.nCopies(100_000, 20)) Thread.sleep(pause);
        });
        queueTwice("indexer", () -> {
            for (int extra : new int[100_000]) Thread.sleep(20 + extra);
        });
        queueTwice("drainer", () -> {
            Queue<Integer> rows = new ArrayDeque<>(Collections.nCopies(100_000, 20));
            while (!rows.isEmpty()) Thread.sleep(rows.remove());
        });
    }

    static class Layer {
        final Callable<Object> next;

        Layer(Callable<Object> next) {
            this.next = next;
        }

        public Object receive(String topic) throws Exception {
            return next.call();
        }
    }

    static Layer layersOverFullQueue() {
        BlockingQueue<Integer> queue = bean(new ArrayBlockingQueue<>(1));
        Flows.produce("producer", 2, queue);
        Layer inner = new Layer(queue::take);
        return new Layer(() -> inner.receive("inner"));
    }

    interface Inbox {
        Object next() throws Exception;
    }

    static class Metered implements Inbox {
        final Inbox inner;
        long nanos;

        Metered(Inbox inner) {
            this.inner = inner;
        }

        @Override
        public Object next() throws Exception {
            long start = System.nanoTime();
            try {
                return inner.next();
            } finally {
                nanos += System.nanoTime() - start;
            }
        }
    }

    static Inbox wrap(Inbox inbox, int times) {
        return times == 0 ? inbox : wrap(times % 2 == 0 ? new Metered(inbox) : inbox::next, times - 1);
    }

    static void wrappedConsumer() {
        Layer layer = layersOverFullQueue();
        Inbox inbox = wrap(() -> layer.receive("orders"), 30);
        Crew.start("wrapped", 1, () -> {
            for (;; Thread.sleep(8000)) inbox.next();
        });
    }

    static void hiddenConsumers() throws Exception {
        wrappedConsumer();
        Layer direct = layersOverFullQueue(), reflected = layersOverFullQueue();
        Method receive = Layer.class.getMethod("receive", String.class);
        Crew.start("layered", 1, () -> {
            for (;; Thread.sleep(8000)) direct.receive("orders");
        });
        Crew.start("reflective", 1, () -> {
            for (;; Thread.sleep(8000)) receive.invoke(reflected, "orders");
        });
    }

    static void openedByCallback() {
        CountDownLatch ready = bean(new CountDownLatch(1));
        CompletableFuture.runAsync(Stage.unchecked(() -> Thread.sleep(HOUR)), single("warmer"))
            .thenRun(ready::countDown);
        requests("patient", 6, ready::await);
    }

    static void awaitNews(Object news, long limit) throws InterruptedException {
        synchronized (news) {
            news.wait(limit);
        }
    }

    static void eventStreams() {
        Object news = bean(new Object());
        requests("subscriber", 6, () -> {
            for (;; System.out.flush()) awaitNews(news, 0);
        });
    }

    static class Client {
        final Map<Integer, CompletableFuture<String>> pending = new ConcurrentHashMap<>();

        void answer(int id) {
            pending.get(id).complete("done");
        }
    }

    static void pendingCall() {
        Client client = bean(new Client());
        client.pending.put(1, new CompletableFuture<>());
        CompletableFuture<String> reply = client.pending.get(1).thenApply(String::trim);
        requests("caller", 6, reply::get);
        Crew.start("dispatcher", 1, () -> {
            for (;; Thread.sleep(Long.getLong("round", 8000))) {
                if (BEANS.isEmpty()) client.answer(1);
            }
        });
    }

    static void quietTimers() {
        Semaphore permits = bean(new Semaphore(0));
        TimerTask refill = new TimerTask() {
            @Override
            public void run() {
                permits.release();
            }
        };
        bean(new Timer("refill", true)).schedule(refill, HOUR);
        Crew.start("throttled", 2, permits::acquire);
        bean(new Timer("idle", true)).schedule(task(Thread::yield), HOUR);
        bean(new Timer("alone", true)).schedule(task(() -> Thread.sleep(HOUR)), 0, 1);
    }

    static void impatientBorrowers() {
        Semaphore permits = bean(new Semaphore(0));
        Crew.start("acceptor", 1, () -> {
            while (true) {
                Crew.start("hasty", 1, () -> permits.tryAcquire(200, TimeUnit.MILLISECONDS));
                Thread.sleep(40);
            }
        });
    }

    static void timedCrowd() {
        Object state = bean(new Object());
        requests("poller", 3, () -> awaitNews(state, HOUR));
    }

    static void ownPipe() {
        Crew.start("piper", 1, () -> new PipedOutputStream(new PipedInputStream()).write(new byte[9999]));
    }

    static void slowPipe() throws IOException {
        PipedInputStream in = new PipedInputStream();
        PipedOutputStream out = new PipedOutputStream(in);
        Crew.start("pourer", 1, () -> {
            while (true) out.write(new byte[9999]);
        });
        Crew.start("sipper", 1, () -> {
            while (in.read(new byte[1024]) > 0) Thread.sleep(100);
        });
    }

    static void endlessPolls() {
        AtomicBoolean isUp = bean(new AtomicBoolean());
        requests("hopeful", 2, () -> {
            synchronized (isUp) {
                while (!isUp.get()) isUp.wait(200);
    }
});
}

static void countedPolls() {
    Object news = bean(new Object());
        requests("counting", 6, () -> {
            synchronized (news) {
                for (int round = 0; round < 100_000; round++) news.wait(200);
}
});
}

static void parkedRequest() {
    requests("parked", 1, () -> {
        while (true) LockSupport.parkNanos(200_000_000);
    });
}

static class DeafClient extends Client { final Thread reader = Crew.factory("answers").newThread(Thread::yield); }

static void deadReader() throws InterruptedException {
    DeafClient client = bean(new DeafClient());
    client.reader.start();
    client.reader.join();
    requests("asker", 1, () -> client.pending.computeIfAbsent(1, id -> new CompletableFuture<>()).get());
}

public static void main(String[] args) throws Exception {
    Troubles.play(Services.class, args);
}
}
