import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.atomic.AtomicInteger;

/** Usage: Crowd THREADS ROUNDS. All threads call hit() at once, and each of its overloads equally often. */
public class Crowd {
    static final AtomicInteger passed = new AtomicInteger();
    static int last;

    static void hit(int round) {
        passed.incrementAndGet();
        last = round;
    }

    static void hit(long round) {
        passed.incrementAndGet();
        last = (int) round;
    }

    static void run(CountDownLatch ready, int rounds) {
        ready.countDown();
        try {
            ready.await();
        } catch (InterruptedException e) {
            throw new IllegalStateException(e);
        }
        for (int round = 0; round < rounds; round++) {
            hit(round);
            hit((long) round);
        }
    }

    static void finished() {}

    public static void main(String[] sizes) throws Exception {
        ThreadFactory factory = Thread::new;
        if (Boolean.getBoolean("virtual")) {
            Object builder = Thread.class.getMethod("ofVirtual").invoke(null);
            factory = (ThreadFactory) Class.forName("java.lang.Thread$Builder").getMethod("factory").invoke(builder);
        }
        CountDownLatch ready = new CountDownLatch(Integer.parseInt(sizes[0]));
        List<Thread> threads = new ArrayList<>();
        while (threads.size() < ready.getCount())
            threads.add(factory.newThread(() -> run(ready, Integer.parseInt(sizes[1]))));
        for (Thread thread : threads) thread.start();
        for (Thread thread : threads) thread.join();
        finished();
    }
}
