import java.util.concurrent.CountDownLatch;
import java.util.concurrent.locks.ReentrantLock;

/** A program that hangs: two transfers take the same two locks in opposite orders, and the tellers queue up behind. */
public class Bank {
    static final class Ledger {}

    static final Ledger LEDGER = new Ledger();
    static final ReentrantLock AUDIT = new ReentrantLock();
    static final CountDownLatch BOTH_STARTED = new CountDownLatch(2);

    static void meet() {
        BOTH_STARTED.countDown();
        while (BOTH_STARTED.getCount() > 0) Thread.yield();
    }

    static void deposit() {
        synchronized (LEDGER) {
            meet();
            AUDIT.lock();
        }
    }

    static void withdraw() {
        AUDIT.lock();
        meet();
        serveCustomer();
    }

    static void serveCustomer() {
        synchronized (LEDGER) {
            System.out.println("served");
        }
    }

    static Thread start(String name, Runnable task) {
        Thread thread = new Thread(task, name);
        thread.start();
        return thread;
    }

    public static void main(String[] args) throws InterruptedException {
        start("deposit", Bank::deposit);
        Thread last = start("withdrawal", Bank::withdraw);
        BOTH_STARTED.await();
        for (int i = 1; i <= 8; i++) last = start("teller-" + i, Bank::serveCustomer);
        while (last.getState() != Thread.State.BLOCKED || !AUDIT.hasQueuedThreads()) Thread.sleep(10);
        System.out.println("HUNG");
        last.join();
    }
}
