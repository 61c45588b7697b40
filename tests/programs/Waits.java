import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.util.Set;
import java.util.concurrent.ConcurrentSkipListSet;
import java.util.function.BooleanSupplier;

/**
 * Threads that block in native code, beside one that keeps two numbers in step. Each line of input is answered with the
 * names of the threads that have met EINTR since the last.
 */
public class Waits {
    static final Set<String> BROKEN = new ConcurrentSkipListSet<>();
    /** The first is ahead of the last by 0 or 1. They are pages apart, so that no one read gets both. */
    static final long[] COUNTS = new long[4001];
    static volatile boolean fence;

    static native boolean waitInEpoll(int milliseconds);

    static native boolean waitInRecv();

    static void repeat(String name, BooleanSupplier wait) {
        Stage.start(name, () -> {
            while (true) {
                if (wait.getAsBoolean()) BROKEN.add(name);
            }
        });
    }

    static boolean count() {
        COUNTS[0]++;
        fence = true;
        COUNTS[4000]++;
        fence = false;
        return false;
    }

    public static void main(String[] args) throws Exception {
        System.loadLibrary("waits");
        repeat("epoll", () -> waitInEpoll(-1));
        repeat("timed epoll", () -> waitInEpoll(1_000_000));
        repeat("recv", Waits::waitInRecv);
        Stage.start("parked", Thread.State.WAITING, Stage::parkForever);
        System.out.println("READY");
        BufferedReader input = new BufferedReader(new InputStreamReader(System.in, "UTF-8"));
        for (String line; (line = input.readLine()) != null;) {
            if (line.equals("poll")) repeat("busy epoll", () -> waitInEpoll(1));
            if (line.equals("count")) repeat("counter", Waits::count);
            if (line.equals("collect"))
                repeat("collector", () -> {
                    System.gc();
                    return waitInEpoll(2) && false;
                });
            System.out.println(BROKEN);
            BROKEN.clear();
        }
    }
}
