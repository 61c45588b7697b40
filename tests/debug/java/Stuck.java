import java.util.concurrent.CountDownLatch;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Supplier;

/** Objects whose toString() does not return. */
public final class Stuck {
    static final ReentrantLock LOCK = new ReentrantLock();
    static volatile long rounds;
    static volatile boolean isReleased;

    final Supplier<String> text;

    Stuck(Supplier<String> text) {
        this.text = text;
    }

    @Override
    public String toString() {
        return text.get();
    }

    static String spin() {
        while (true) rounds++;
    }

    static String await() {
        try {
            new CountDownLatch(1).await();
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
        return "";
    }

    static String sleep() {
        while (true) {
            try {
                Thread.sleep(600_000);
            } catch (InterruptedException e) {
                rounds++;
            }
        }
    }

    static String lock() {
        isReleased = true;
        LOCK.lock();
        LOCK.unlock();
        return "";
    }

    static void look() {
        Stuck spins = new Stuck(Stuck::spin), awaits = new Stuck(Stuck::await), sleeps = new Stuck(Stuck::sleep);
        Stuck locks = new Stuck(Stuck::lock);
        isReleased = true; // look
        boolean isInterrupted = Thread.interrupted();
        rounds = 0; // looked
    }

    public static void main(String[] arguments) throws Exception {
        LOCK.lock();
        Thread looker = Steps.start("looker", Stuck::look);
        while (!isReleased) Thread.sleep(1);
        LOCK.unlock();
        looker.join();
    }
}
