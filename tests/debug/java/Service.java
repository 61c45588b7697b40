import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Paths;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.LockSupport;
import java.util.concurrent.locks.ReentrantLock;
import java.util.concurrent.locks.ReentrantReadWriteLock;
import java.util.concurrent.locks.StampedLock;

/** Scenes in which a log point could damage a service, or hold it up. */
public final class Service {
    static volatile boolean isReleased;
    static FileChannel channel;
    static final ReentrantLock BUSY = new ReentrantLock();
    static final StampedLock STAMPED = new StampedLock();

    static int pause() {
        try {
            while (!isReleased) Thread.sleep(10);
        } catch (InterruptedException e) {
            throw new IllegalStateException(e);
        }
        return 7;
    }

    static final class Config { static final int VALUE = pause(); }

    static int pass(Lock lock) {
        lock.lock();
        lock.unlock();
        return 1;
    }

    static int slow(int kind) throws Exception {
        if (kind == 0) return Config.VALUE;
        if (kind == 1) return pass(BUSY);
        if (kind == 2) return pass(STAMPED.asWriteLock());
        while (!isReleased) {
            channel.read(ByteBuffer.allocate(1), 0);
            LockSupport.parkNanos(1_000_000);
        }
        return 1;
    }

    static void tick(int kind) {}

    static Thread start(Runnable work) {
        Thread thread = new Thread(work);
        thread.start();
        return thread;
    }

    /** The calls return only after a line of input. */
    static void slowCalls() throws Exception {
        channel = FileChannel.open(Paths.get(System.getProperty("java.class.path"), "Service.class"));
        BUSY.lock();
        long stamp = STAMPED.writeLock();
        Thread[] threads = new Thread[4];
        for (int i = 0; i < threads.length; i++) {
            int kind = i;
            threads[i] = start(() -> tick(kind));
        }
        System.in.read();
        int waiting = 0;
        for (Thread thread : threads) waiting += thread.isAlive() ? 1 : 0;
        isReleased = true;
        BUSY.unlock();
        STAMPED.unlockWrite(stamp);
        for (Thread thread : threads) thread.join();
        System.out.println(waiting + " " + Config.VALUE + " " + channel.isOpen());
    }

    static final ReentrantReadWriteLock SHARED = new ReentrantReadWriteLock();
    static final ReentrantLock OURS = new ReentrantLock();
    static final ReentrantLock THEIRS = new ReentrantLock();

    static void reading() {}

    static void holding() {}

    static void deadlocks() throws Exception {
        SHARED.readLock().lock();
        Thread second = start(() -> {
            SHARED.readLock().lock();
            reading();
            SHARED.readLock().unlock();
        });
        OURS.lock();
        CountDownLatch isHeld = new CountDownLatch(1);
        Thread other = start(() -> {
            THEIRS.lock();
            isHeld.countDown();
            pass(OURS);
            THEIRS.unlock();
        });
        isHeld.await();
        holding();
        OURS.unlock();
        other.join();
        second.join();
        SHARED.readLock().unlock();
        System.out.println(pass(SHARED.writeLock()) + pass(THEIRS) + " " + Thread.interrupted());
    }

    static void request(String text) {}

    static void flood(int count) throws Exception {
        String text = new String(new char[20_000]).replace('\0', 'x');
        System.in.read();
        for (int i = 0; i < count; i++) request(text);
        System.out.println("served");
        System.in.read();
    }

    public static void main(String[] arguments) throws Exception {
        if (arguments[0].equals("slow")) {
            slowCalls();
        } else if (arguments[0].equals("deadlocks")) {
            deadlocks();
        } else {
            flood(Integer.parseInt(arguments[1]));
        }
    }
}
