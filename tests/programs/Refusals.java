import java.io.ByteArrayInputStream;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.ReentrantLock;

/** Services that turn their callers away, so that no thread waits, and healthy ones that look the same. */
public class Refusals {
    static final Map<String, Object> BEANS = new ConcurrentHashMap<>();
    static volatile Object sink;

    static <T> T bean(T bean) {
        BEANS.put(bean.getClass().getName(), bean);
        return bean;
    }

    static void fail() {
        throw new IllegalStateException("a bad request");
    }

    static void survive(Stage.Action action) throws Exception {
        try {
            action.run();
        } catch (IllegalStateException e) {
            sink = e;
        }
    }

    static void runToEnd(String name, Stage.Action action) throws InterruptedException {
        Thread thread = Crew.factory(name).newThread(Stage.unchecked(() -> survive(action)));
        thread.start();
        thread.join();
    }

    static void keepCalling(String name, int threads, long pause, Stage.Action call) {
        Crew.start(name, threads, () -> {
            while (true) {
                survive(call);
                Thread.sleep(pause);
            }
        });
    }

    /** Inside a servlet, to which only the server leads. Nobody calls any more. */
    static void servlet() throws Exception {
        Checkout checkout = new Checkout();
        for (int i = 0; i < 3; i++) survive(checkout::pay);
        Lenders.Lender pool = Lenders.dbcp("hidden", Loans.PATIENT);
        for (int i = 0; i < 3; i++) pool.lend();
        Servers.tomcat(() -> {
            checkout.pay();
            pool.lend();
        });
    }

    static void broken() throws Exception {
        Search search = bean(new Search());
        for (int i = 0; i < 2; i++) survive(search::find);
        keepCalling("searcher", 3, 1, search::find);

        Audit audit = bean(new Audit());
        audit.record("bad");
        runToEnd("auditor", audit::drain);
        while (audit.record("good")) Thread.yield();

        Ledger ledger = bean(new Ledger());
        runToEnd("poster", ledger::post);
        keepCalling("poster", 1, 20, ledger::post);

        ExecutorService workers = bean(Executors.newFixedThreadPool(2, Crew.factory("refresher")));
        workers.submit(bean(new Rates())::refresh);
    }

    /** Its permits are with replies that never come, which slow replies would look like. */
    static void handedOn() {
        Gateway gateway = bean(new Gateway());
        while (gateway.send(new CompletableFuture<>())) Thread.yield();
    }

    static void handedOnAsArgument() {
        Forwarder forwarder = bean(new Forwarder());
        while (forwarder.send(new CompletableFuture<>())) Thread.yield();
    }

    static void handedOnAsReference() {
        Relay relay = bean(new Relay());
        while (relay.send(new CompletableFuture<>())) Thread.yield();
    }

    static void hourly(Stage.Action task) {
        Executors.newScheduledThreadPool(1, Crew.factory("scheduler"))
            .scheduleAtFixedRate(Stage.unchecked(task), 1, 1, TimeUnit.HOURS);
    }

    static Limiter spent(Limiter limiter) {
        while (limiter.admit()) Thread.yield();
        Crew.start("caller", 6, limiter::await);
        return limiter;
    }

    static Map<Integer, Limiter> tenants(int count) {
        Map<Integer, Limiter> tenants = new ConcurrentHashMap<>();
        for (int i = 0; i < count; i++) tenants.put(i, new Limiter());
        spent(tenants.get(count - 1));
        return tenants;
    }

    static void callHourly(String name) throws Exception {
        Limiter limiter = spent(new Limiter());
        Method method = Limiter.class.getDeclaredMethod(name);
        hourly(() -> method.invoke(limiter));
    }

    static void refilledByReflection() throws Exception {
        callHourly("refill");
    }

    static void onlyMeasuredByReflection() throws Exception {
        callHourly("measure");
    }

    static void refilledInLoop() {
        Map<Integer, Limiter> tenants = tenants(3000);
        hourly(() -> {
            for (Limiter each : tenants.values()) each.refill();
        });
    }

    static void refilledByFunction() {
        Map<Integer, Limiter> tenants = tenants(10);
        hourly(() -> tenants.values().forEach(Limiter::refill));
    }

    static void onlyScheduled() {
        Executors.newScheduledThreadPool(1).scheduleAtFixedRate(Thread::yield, 1, 1, TimeUnit.HOURS);
        System.setIn(new ByteArrayInputStream(new byte[0]));
    }

    static void healthy() throws Exception {
        Export export = bean(new Export());
        keepCalling("exporter", 4, 1, () -> export.run(20));
        Export slow = new Export();
        keepCalling("slow exporter", 2, 1, () -> slow.run(5000));
        Export brief = new Export();
        keepCalling("brief exporter", 3, 1, () -> brief.run(1));

        Limiter limiter = bean(new Limiter());
        Executors.newScheduledThreadPool(1, Crew.factory("refiller"))
            .scheduleAtFixedRate(limiter::refill, 1, 1, TimeUnit.HOURS);
        while (limiter.admit()) Thread.yield();

        Crew.start("sweeper", 1, bean(new Sweeper())::sweep);
        sink = bean(new Buffers()).use();
        Recent recent = bean(new Recent());
        for (int i = 0; i < 10; i++) recent.note("event");
        runToEnd("starter", bean(new Once())::start);
        Crew.start("nightly", 1, bean(new Nightly())::run);

        Metrics metrics = bean(new Metrics());
        Crew.start("shipper", 1, metrics::ship);
        keepCalling("measurer", 1, 5, metrics::measure);
        Batches batches = bean(new Batches());
        Executors.newScheduledThreadPool(1, Crew.factory("flusher"))
            .scheduleAtFixedRate(batches::flush, 1, 1, TimeUnit.HOURS);
        while (batches.add()) Thread.yield();
    }

    static final class Checkout {
        private final Semaphore slots = new Semaphore(3);

        void pay() {
            if (!slots.tryAcquire()) return;
            fail();
            slots.release();
        }
    }

    static final class Search {
        static final class Bulkhead {
            private final Semaphore permits = new Semaphore(2);

            boolean enter() throws InterruptedException {
                return permits.tryAcquire(20, TimeUnit.MILLISECONDS);
            }

            void leave() {
                permits.release();
            }
        }

        private final Bulkhead bulkhead = new Bulkhead();

        void find() throws InterruptedException {
            if (!bulkhead.enter()) {
                Thread.sleep(20);
                return;
            }
            fail();
            bulkhead.leave();
        }
    }

    static final class Audit {
        private final BlockingQueue<String> events = new LinkedBlockingQueue<>(5);

        boolean record(String event) {
            return events.offer(event);
        }

        void drain() throws InterruptedException {
            while (true) {
                if (events.take().equals("bad")) fail();
            }
        }
    }

    static final class Ledger {
        private final ReentrantLock lock = new ReentrantLock();

        void post() throws InterruptedException {
            if (!lock.tryLock(20, TimeUnit.MILLISECONDS)) return;
            fail();
            lock.unlock();
        }
    }

    static final class Rates {
        private final ReentrantLock lock = new ReentrantLock();

        void refresh() {
            if (!lock.tryLock()) return;
            fail();
            lock.unlock();
        }
    }

    static final class Gateway {
        private final Semaphore inFlight = new Semaphore(2);

        boolean send(CompletableFuture<String> reply) {
            if (!inFlight.tryAcquire()) return false;
            reply.thenRun(() -> inFlight.release());
            return true;
        }
    }

    static final class Forwarder {
        private final Semaphore inFlight = new Semaphore(2);

        boolean send(CompletableFuture<String> reply) {
            if (!inFlight.tryAcquire()) return false;
            if (reply.isDone())
                inFlight.release();
            else
                Replies.releaseAfter(reply, inFlight);
            return true;
        }
    }

    static final class Relay {
        private final Semaphore inFlight = new Semaphore(2);

        boolean send(CompletableFuture<String> reply) {
            if (!inFlight.tryAcquire()) return false;
            if (reply.isDone())
                inFlight.release();
            else
                reply.thenRun(inFlight::release);
            return true;
        }
    }

    static final class Export {
        private final Semaphore slots = new Semaphore(2);

        void run(long millis) throws InterruptedException {
            if (!slots.tryAcquire()) return;
            try {
                Thread.sleep(millis);
            } finally {
                slots.release();
            }
        }
    }

    static final class Limiter {
        private final Semaphore tokens = new Semaphore(5);

        boolean admit() {
            return tokens.tryAcquire();
        }

        void await() throws InterruptedException {
            tokens.acquire();
        }

        void measure() {
            sink = tokens.availablePermits();
        }

        void refill() {
            tokens.release(5);
        }
    }

    static final class Sweeper {
        private final Semaphore nudges = new Semaphore(0);

        void nudge() {
            nudges.release();
        }

        void sweep() throws InterruptedException {
            while (true) {
                nudges.tryAcquire(10, TimeUnit.MILLISECONDS);
                Thread.sleep(200);
            }
        }
    }

    static final class Buffers {
        private final BlockingQueue<byte[]> free = new ArrayBlockingQueue<>(2);

        Buffers() {
            while (free.offer(new byte[16])) Thread.yield();
        }

        int use() throws InterruptedException {
            byte[] buffer = free.take();
            free.offer(buffer);
            return buffer.length;
        }
    }

    static final class Recent {
        private final BlockingQueue<String> events = new ArrayBlockingQueue<>(4);

        void note(String event) {
            while (!events.offer(event)) events.poll();
        }
    }

    static final class Once {
        private final ReentrantLock first = new ReentrantLock();
        private final Semaphore greeting = new Semaphore(1);

        void start() {
            sink = first.tryLock() && greeting.tryAcquire();
        }
    }

    static final class Nightly {
        private final ReentrantLock running = new ReentrantLock();

        void run() throws InterruptedException {
            if (!running.tryLock()) return;
            try {
                Thread.sleep(TimeUnit.HOURS.toMillis(1));
            } finally {
                running.unlock();
            }
        }
    }

    static final class Metrics {
        private final BlockingQueue<Long> samples = new ArrayBlockingQueue<>(4);

        void measure() {
            samples.offer(System.nanoTime());
        }

        void ship() throws InterruptedException {
            while (true) Thread.sleep(samples.take() > 0 ? 3000 : 1000);
        }
    }

    static final class Batches {
        private final BlockingQueue<String> rows = new LinkedBlockingQueue<>(4);

        boolean add() {
            return rows.offer("row");
        }

        void flush() {
            List<String> batch = new ArrayList<>();
            rows.drainTo(batch);
        }
    }

    public static void main(String[] args) throws Exception {
        Crew.haltOnFailure();
        for (String scene : args) Refusals.class.getDeclaredMethod(scene).invoke(null);
        Stage.serve();
    }
}

final class Replies {
    static void releaseAfter(CompletableFuture<String> reply, Semaphore permits) {
        reply.thenRun(permits::release);
    }
}
