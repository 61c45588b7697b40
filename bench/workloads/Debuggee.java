import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.locks.LockSupport;

/** The program that DebugBench debugs. It calls ready(), does one job and prints the job's seconds. JDK 21+. */
public class Debuggee {
    static final class Cold {
        static int calls;

        static void touch() {
            calls++;
        }
    }

    static long sink;

    static void ready() {}

    static void parked() {}

    static int mix(int x) {
        return x * 31 + (x >>> 3);
    }

    static void compute(int rounds) {
        Map<Integer, Integer> counts = new HashMap<>();
        for (int i = 0; i < rounds; i++) counts.merge(mix(i) & 1023, 1, Integer::sum);
        sink += counts.size();
    }

    static void hit(int i) {
        sink += i;
    }

    static void hits(int count) {
        for (int i = 0; i < count; i++) {
            hit(i);
        }
    }

    static final class Blank0000000 {}

    static void define(int count) throws Exception {
        String blank;
        try (var in = Debuggee.class.getResourceAsStream("Debuggee$Blank0000000.class")) {
            blank = new String(in.readAllBytes(), "ISO-8859-1");
        }
        var lookup = java.lang.invoke.MethodHandles.lookup();
        for (int i = 0; i < count; i++)
            lookup.defineClass(blank.replace("Blank0000000", "Blank" + (1_000_000 + i)).getBytes("ISO-8859-1"));
    }

    static List<Thread> gather(int count) throws InterruptedException {
        List<Thread> threads = new ArrayList<>();
        CountDownLatch started = new CountDownLatch(count);
        for (int i = 0; i < count; i++) {
            threads.add(Thread.startVirtualThread(() -> {
                started.countDown();
                while (true) LockSupport.park();
            }));
        }
        started.await();
        return threads;
    }

    static void fail(int depth) {
        if (depth == 0) throw new IllegalStateException();
        fail(depth - 1);
    }

    static void exceptions(int count) {
        for (int i = 0; i < count; i++) {
            try {
                fail(10);
            } catch (IllegalStateException expected) {
                sink++;
            }
        }
    }

    static void churn(int count) throws InterruptedException {
        for (int done = 0; done < count; done += 1000) {
            CountDownLatch finished = new CountDownLatch(1000);
            for (int i = 0; i < 1000; i++) {
                Thread.startVirtualThread(() -> {
                    Thread.yield();
                    finished.countDown();
                });
            }
            finished.await();
        }
    }

    static void park(int count) throws InterruptedException {
        List<Thread> threads = gather(count);
        parked();
        sink += threads.size();
    }

    static void stepped(int rounds) {
        compute(rounds);
        sink++;
    }

    public static void main(String[] args) throws Exception {
        int size = Integer.parseInt(args[1]);
        gather(Integer.getInteger("crowd", 0));
        Cold.touch();
        ready();
        long start = System.nanoTime();
        switch (args[0]) {
            case "compute" -> compute(size);
            case "hits" -> hits(size);
case "define" -> define(size);
            case "exceptions" -> exceptions(size);
            case "churn" -> churn(size);
            case "park" -> park(size);
            case "stepped" -> stepped(size);
            default -> throw new IllegalArgumentException(args[0]);
        }
        Cold.touch();
        double seconds = (System.nanoTime() - start) / 1e9;
System.out.println("SECONDS " + seconds);
    }
}
