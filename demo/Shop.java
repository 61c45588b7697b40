import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Semaphore;
import java.util.concurrent.locks.ReentrantReadWriteLock;

/** Hangs in a circle through a read lock and a semaphore. Neither records its holder, so jstack sees no deadlock. */
public class Shop {
    static final ReentrantReadWriteLock PRICES = new ReentrantReadWriteLock();
    static final Semaphore DATABASE = new Semaphore(1);
    static final CountDownLatch BOTH_STARTED = new CountDownLatch(2);

    static void checkOut() {
        PRICES.readLock().lock();
        try {
            meet();
            DATABASE.acquireUninterruptibly();
            System.out.println("order saved");
            DATABASE.release();
        } finally {
            PRICES.readLock().unlock();
        }
    }

    static void reprice() {
        DATABASE.acquireUninterruptibly();
        try {
            meet();
            PRICES.writeLock().lock();
            System.out.println("prices loaded");
            PRICES.writeLock().unlock();
        } finally {
            DATABASE.release();
        }
    }

    static void browse() {
        PRICES.readLock().lock();
        System.out.println("page shown");
        PRICES.readLock().unlock();
    }

    /** Brings about the unlucky timing on every run. */
    static void meet() {
        BOTH_STARTED.countDown();
        while (BOTH_STARTED.getCount() > 0) Thread.yield();
    }

    public static void main(String[] args) throws InterruptedException {
        new Thread(Shop::checkOut, "checkout").start();
        new Thread(Shop::reprice, "repricer").start();
        while (!PRICES.hasQueuedThreads() || !DATABASE.hasQueuedThreads()) Thread.sleep(10);
        for (int i = 1; i <= 8; i++) new Thread(Shop::browse, "visitor-" + i).start();
        while (PRICES.getQueueLength() < 9) Thread.sleep(10);
        System.out.println("The shop has stopped answering.");
    }
}
