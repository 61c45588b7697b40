import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.locks.ReentrantLock;

/** Troubles that a heap dump shows. The argument names one; with "static" or "local" the heap runs full. */
public class Overfull {
    static final class Upload { final byte[] content = new byte[2000]; }

    static final class Prices {
        static {
            Stage.parkForever();
        }
    }
    static final class Rates {
        static {
            Stage.parkForever();
        }
    }

    static final List<Upload> UPLOADS = new ArrayList<>();
    static final Object MONITOR = new Object();

    static void receive(List<Upload> uploads) {
        while (true) uploads.add(new Upload());
    }

    static void fail(Runnable work) throws Exception {
        Thread thread = new Thread(() -> {
            try {
                work.run();
            } catch (OutOfMemoryError expected) {
                UPLOADS.clear();
            }
        }, "uploader");
        thread.start();
        thread.join();
    }

    static void hang() throws Exception {
        ReentrantLock left = new ReentrantLock(), right = new ReentrantLock();
        Thread first = Stage.start("first", Thread.State.WAITING, () -> {
            left.lock();
            while (!right.isLocked()) java.util.concurrent.locks.LockSupport.park();
            right.lock();
        });
        Stage.start("second", Thread.State.WAITING, () -> {
            right.lock();
            left.lock();
        });
        java.util.concurrent.locks.LockSupport.unpark(first);
        while (!right.hasQueuedThreads()) Thread.sleep(1);
        Stage.await(first, Thread.State.WAITING);

        ExecutorService pool = Executors.newSingleThreadExecutor(task -> new Thread(task, "lone worker"));
        Thread worker = pool.submit(Thread::currentThread).get();
        java.util.concurrent.CountDownLatch started = new java.util.concurrent.CountDownLatch(1);
        pool.submit(() -> {
            started.countDown();
            return pool.submit(() -> 1).get();
        });
        started.await();
        Stage.await(worker, Thread.State.WAITING);

        Stage.start("prices", Thread.State.WAITING, () -> new Prices());
        Stage.start("rates", Thread.State.WAITING, () -> new Rates());

        Stage.start("holder", Thread.State.WAITING, () -> {
            synchronized (MONITOR) {
                Stage.parkForever();
    }
});
        Stage.start("blocked", Thread.State.BLOCKED, () -> {
            synchronized (MONITOR) {
                UPLOADS.clear();
        }
        });
        }

        public static void main(String[] args) throws Exception {
            if (args[0].equals("static")) fail(() -> receive(UPLOADS));
            if (args[0].equals("local")) fail(() -> receive(new ArrayList<>()));
            if (args[0].equals("large")) fail(() -> System.out.println(new long[1 << 28].length));
            if (args[0].equals("hang")) hang();
            Stage.serve();
        }
        }
