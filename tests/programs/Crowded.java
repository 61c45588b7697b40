import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Executor;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicLongArray;

/**
 * Holds as much as its arguments say, such as `entries 100000 mebibytes 20`. Each later line of that form adds to it,
 * and is answered with HELD.
 */
public class Crowded {
    static final List<Object> HELD = new ArrayList<>();
    static final CountDownLatch NEVER = new CountDownLatch(1);
    static AtomicLongArray counts;

    static final class Link { Link next; }

    static void holdEntries(int count) {
        Map<Integer, String> entries = new HashMap<>();
        for (int i = 0; i < count; i++) entries.put(i, "value " + i);
        HELD.add(entries);
    }

    /** A chain that visits memory in no order. */
    static void holdLinks(int count) {
        List<Link> links = new ArrayList<>(count);
        for (int i = 0; i < count; i++) links.add(new Link());
        Collections.shuffle(links, new Random(1));
        for (int i = 1; i < count; i++) links.get(i - 1).next = links.get(i);
        HELD.add(links.get(0));
    }

    /** Not zeros, which a copy leaves out. */
    static void holdMebibytes(int count) {
        for (int i = 0; i < count * 16; i++) {
            byte[] bytes = new byte[(64 << 10) - 16];
            java.util.Arrays.fill(bytes, (byte) (i % 100 + 1));
            HELD.add(bytes);
        }
    }

    static void holdVirtualThreads(int count) throws Exception {
        Executor executor = (Executor) Executors.class.getMethod("newVirtualThreadPerTaskExecutor").invoke(null);
        CountDownLatch started = new CountDownLatch(count);
        HELD.add(executor);
        for (int i = 0; i < count; i++) {
            executor.execute(() -> {
                started.countDown();
                try {
                    NEVER.await();
                } catch (InterruptedException unexpected) {
                    throw new IllegalStateException(unexpected);
                }
            });
        }
        started.await();
    }

    /** At any one moment the first count is the last, or one more. */
    static void keepCounting(int length) {
        counts = new AtomicLongArray(length);
        new Thread(() -> {
            while (true) {
                counts.incrementAndGet(0);
                counts.incrementAndGet(length - 1);
            }
        }).start();
    }

    static void hold(String[] words) throws Exception {
        for (int i = 0; i < words.length; i += 2) {
            int count = Integer.parseInt(words[i + 1]);
            switch (words[i]) {
                case "entries":
                    holdEntries(count);
                    break;
                case "links":
                    holdLinks(count);
                    break;
                case "mebibytes":
                    holdMebibytes(count);
                    break;
                case "threads":
                    holdVirtualThreads(count);
                    break;
                case "counts":
                    keepCounting(count);
                    break;
                default:
                    throw new IllegalArgumentException(words[i]);
            }
        }
    }

    public static void main(String[] args) throws Exception {
        java.io.BufferedReader input = new java.io.BufferedReader(new java.io.InputStreamReader(System.in, "UTF-8"));
        hold(args);
        System.out.println("READY");
        for (String line; (line = input.readLine()) != null;) {
            hold(line.split(" "));
            System.out.println("HELD");
        }
    }
}
