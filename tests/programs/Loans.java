import com.zaxxer.hikari.HikariConfig;
import com.zaxxer.hikari.HikariDataSource;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Semaphore;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;

/** What goes wrong with pools. Each argument is LIBRARY:SCENE, and its waiting threads are "LIBRARY SCENE-N". */
@SuppressWarnings("try")
public class Loans {
    static final int SIZE = Lenders.SIZE, PATIENT = 3_600_000, IMPATIENT = 250;
    static final List<Object> OPENED = new ArrayList<>();
    static final ThreadLocal<Map<String, Object>> TRANSACTION = ThreadLocal.withInitial(HashMap::new);

    final String library, name;
    final List<Object> responses = new ArrayList<>();
    Lenders.Lender pool;

    Loans(String library, String scene) {
        this.library = library;
        name = library + " " + scene;
    }

    void open(int millis) throws Exception {
        pool = (Lenders.Lender) Lenders.class.getDeclaredMethod(library, String.class, int.class)
                   .invoke(null, name, millis);
    }

    void request() throws Exception {
        pool.lend().close();
    }

    /** https://github.com/brettwooldridge/HikariCP/issues/442 */
    void nested() throws Exception {
        open(PATIENT);
        CountDownLatch allHoldOne = new CountDownLatch(SIZE);
        Crew.start(name, SIZE, () -> nest(() -> Stage.meet(allHoldOne)));
    }

    /** The same once the compiler has seen both borrowing and waiting, so that waiting does not undo its work. */
    void hot() throws Exception {
        open(PATIENT);
        CountDownLatch warm = new CountDownLatch(2 * SIZE), allHoldOne = new CountDownLatch(SIZE);
        Semaphore pairs = new Semaphore(SIZE - 1);
        AtomicInteger left = new AtomicInteger(SIZE);
        Crew.start(name, 2 * SIZE, () -> {
            for (int i = 0; i < 2000; i++) {
                pairs.acquire();
                nest(Thread::yield);
                pairs.release();
            }
            Stage.meet(warm);
            if (left.getAndDecrement() > 0) nest(() -> Stage.meet(allHoldOne));
        });
    }

    void nest(Stage.Action between) throws Exception {
        try (AutoCloseable outer = pool.lend()) {
            between.run();
            request();
        }
    }

    void waiting() throws Exception {
        open(PATIENT);
        Crew.start(name, 1, this::request);
    }

    /** The first loan is in a thread local: https://github.com/spring-projects/spring-framework/issues/26250 */
    void suspended() throws Exception {
        open(PATIENT);
        CountDownLatch allHoldOne = new CountDownLatch(SIZE);
        Crew.start(name, SIZE, () -> {
            TRANSACTION.get().put("connection", pool.lend());
            Stage.meet(allHoldOne);
            request();
        });
    }

    /** The loan lies deeper in a framework's objects than a search near the threads goes. */
    void beginBuried() throws Exception {
        Object session = pool.lend();
        for (int depth = 0; depth < 20; depth++) session = new Object[] {session};
        TRANSACTION.get().put("session", session);
    }

    void endBuried() throws Exception {
        Object session = TRANSACTION.get().remove("session");
        while (session instanceof Object[]) session = ((Object[]) session)[0];
        ((AutoCloseable) session).close();
    }

    void buried() throws Exception {
        open(PATIENT);
        request();
        CountDownLatch allHoldOne = new CountDownLatch(SIZE);
        Crew.start(name, SIZE, () -> {
            beginBuried();
            Stage.meet(allHoldOne);
            request();
        });
    }

    /** A circle through a lock: https://github.com/brettwooldridge/HikariCP/issues/1775 */
    void locked() throws Exception {
        open(PATIENT);
        Lock lock = new ReentrantLock();
        CountDownLatch ready = new CountDownLatch(SIZE + 1);
        Crew.start(name + " holder", SIZE, () -> {
            try (AutoCloseable loan = pool.lend()) {
                Stage.meet(ready);
                lock.lock();
            }
        });
        Crew.start(name, 1, () -> {
            lock.lock();
            Stage.meet(ready);
            request();
        });
    }

    /**
     * The waiters have used the pool before, which HikariCP remembers: https://github.com/Unidata/thredds/issues/431
     */
    void dropped() throws Exception {
        open(PATIENT);
        CountDownLatch used = new CountDownLatch(2), leaked = new CountDownLatch(1);
        Crew.start(name, 2, () -> {
            request();
            used.countDown();
            leaked.await();
            request();
        });
        used.await();
        for (int i = 0; i < SIZE; i++) pool.lend();
        leaked.countDown();
    }

    void listed() throws Exception {
        open(PATIENT);
        for (int i = 0; i < SIZE; i++) OPENED.add(pool.lend());
        Crew.start(name, 2, () -> OPENED.add(pool.lend()));
    }

    /** Every waiter can reach the loans, through an object that all share. */
    void shared() throws Exception {
        open(PATIENT);
        for (int i = 0; i < SIZE; i++) responses.add(pool.lend());
        Crew.start(name, 2, this::request);
    }

    void forgotten() throws Exception {
        open(PATIENT);
        ExecutorService workers = Executors.newFixedThreadPool(SIZE, Crew.factory(name + " worker"));
        for (int i = 0; i < SIZE; i++) workers.submit(() -> TRANSACTION.get().put("connection", pool.lend())).get();
        OPENED.add(workers);
        Crew.start(name, 2, this::request);
    }

    /** The tasks that have the loans queue behind one that wants a loan: https://github.com/slick/slick/issues/1274 */
    void overtaken() throws Exception {
        open(PATIENT);
        ExecutorService worker = Executors.newFixedThreadPool(1, Crew.factory(name));
        CountDownLatch allQueued = new CountDownLatch(1);
        worker.execute(Stage.unchecked(() -> {
            allQueued.await();
            request();
        }));
        for (int i = 0; i < SIZE; i++) worker.execute(Stage.unchecked(pool.lend()::close));
        allQueued.countDown();
    }

    void hogged() throws Exception {
        open(PATIENT);
        CountDownLatch allHoldOne = new CountDownLatch(SIZE);
        Crew.start(name + " holder", SIZE, () -> {
            try (AutoCloseable loan = pool.lend()) {
                allHoldOne.countDown();
                Thread.sleep(PATIENT);
            }
        });
        allHoldOne.await();
        Crew.start(name, 2, this::request);
    }

    /** On JDK 21, with two carriers: the borrowers keep both, so the holders cannot give their loans back. */
    void pinned() throws Exception {
        open(PATIENT);
        CountDownLatch allHoldOne = new CountDownLatch(SIZE), bothPinned = new CountDownLatch(2);
        Crew.start(name + " holder", SIZE, () -> {
            try (AutoCloseable loan = pool.lend()) {
                allHoldOne.countDown();
                bothPinned.await();
            }
        });
        allHoldOne.await();
        Crew.start(name, 2, () -> {
            Object own = new Object();
            synchronized (own) {
                bothPinned.countDown();
                request();
            }
        });
    }

    /** No read has a timeout: https://github.com/AtomGraph/LinkedDataHub/pull/317 */
    void silent() throws Exception {
        open(PATIENT);
        Crew.start(name, SIZE + 2, this::request);
    }

    /** The same in the workers of an executor, with more tasks queued than there are waiters for the pool. */
    void silentInWorkers() throws Exception {
        open(PATIENT);
        ExecutorService workers = Executors.newFixedThreadPool(SIZE + 2, Crew.factory(name));
        for (int i = 0; i < 20; i++) workers.execute(Stage.unchecked(this::request));
    }

    /** For the benchmark: a leak among 1,000 threads and 5 million objects. */
    void crowded() throws Exception {
        ThreadPoolExecutor idle = (ThreadPoolExecutor) Executors.newFixedThreadPool(1000, Crew.factory("idle"));
        idle.prestartAllCoreThreads();
        for (int i = 0; i < 2_500_000; i++) OPENED.add(new Object[] {new int[1]});
        dropped();
    }

    /** Each request gives up, and a new thread makes the next. */
    void impatient() throws Exception {
        open(PATIENT / 3600);
        for (int i = 0; i < SIZE; i++) pool.lend();
        Crew.start(name + " client", 1, () -> {
            while (true) {
                Crew.start(name, 1, this::fail);
                Thread.sleep(IMPATIENT);
            }
        });
    }

    void fail() {
        try {
            request();
        } catch (Exception expected) {
            return;
        }
        throw new IllegalStateException("the pool has lent one too many");
    }

    /** All is leaked, and the next request has yet to come. */
    void quiet() throws Exception {
        open(PATIENT);
        for (int i = 0; i < SIZE; i++) pool.lend();
        Crew.start(name, 1, () -> {
            Thread.sleep(PATIENT);
            request();
        });
    }

    /** The pool has room, but the database refuses it. */
    void refused() {
        HikariConfig config = new HikariConfig();
        config.setJdbcUrl(Lenders.database(name) + ";IFEXISTS=TRUE");
        config.setPoolName(name);
        config.setInitializationFailTimeout(-1);
        config.setConnectionTimeout(PATIENT);
        pool = new HikariDataSource(config)::getConnection;
        Crew.start(name, 2, this::request);
    }

    /** All but one are leaked, and that one goes round. */
    void dwindling() throws Exception {
        turning();
        for (int i = 1; i < SIZE; i++) pool.lend();
    }

    /** The same, but the one that goes round seems to have no holder either. */
    void obscured() throws Exception {
        open(PATIENT);
        for (int i = 1; i < SIZE; i++) pool.lend();
        Crew.start(name, SIZE, () -> {
            while (true) {
                beginBuried();
                Thread.sleep(150);
                endBuried();
            }
        });
    }

    /** Two pools, from which two kinds of request borrow in opposite orders. */
    void crossed() throws Exception {
        Loans other = new Loans(library, "opposite");
        open(PATIENT);
        other.open(PATIENT);
        CountDownLatch allHoldOne = new CountDownLatch(2 * SIZE);
        for (Loans first : new Loans[] {this, other})
            Crew.start(name, SIZE, () -> {
                try (AutoCloseable loan = first.pool.lend()) {
                    Stage.meet(allHoldOne);
                    (first == this ? other : this).request();
                }
            });
    }

    /** Healthy: there are always waiters, and each gets its turn. */
    void turning() throws Exception {
        takeTurns(3 * SIZE);
    }

    /** Each borrower is served, after ten seconds. */
    void overloaded() throws Exception {
        takeTurns(200);
    }

    void takeTurns(int borrowers) throws Exception {
        open(PATIENT);
        pool.lend().close(); // A pool that starts on its first use would keep them all queued at a lock.
        Crew.start(name, borrowers, () -> {
            while (true) {
                try (AutoCloseable loan = pool.lend()) {
                    Thread.sleep(150);
                }
            }
        });
    }

    /** Healthy: each consumer keeps a loan for life, and nobody else wants one. */
    void dedicated() throws Exception {
        open(PATIENT);
        Crew.start(name, SIZE, () -> {
            try (AutoCloseable loan = pool.lend()) {
                Thread.sleep(PATIENT);
            }
        });
    }

    public static void main(String[] args) throws Exception {
        Crew.haltOnFailure();
        for (String argument : args) {
            String[] parts = argument.split(":");
            Loans.class.getDeclaredMethod(parts[1]).invoke(new Loans(parts[0], parts[1]));
        }
        Stage.serve();
    }
}
