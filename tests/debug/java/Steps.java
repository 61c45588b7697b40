import java.lang.reflect.Proxy;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.FutureTask;
import java.util.stream.Stream;

/** Scenes for steps, each named by an argument. */
public final class Steps {
    static final CountDownLatch GO = new CountDownLatch(1);
    static volatile long beats;
    static volatile boolean isReleased;

    interface Priced {
        int price();
    }

    static final class Late {
        int half(int n) {
            return n / 2; // half
        }
    }

    static int one() {
        return 1; // one
    }

    static int twice(int n) {
        return 2 * n; // twice
    }

    static int sum(int a, int b) {
        return a + b; // sum
    }

    static void calls() {
        int total = sum(twice(one()), twice(5)); // calls
        total = sum(total, // spread
            one());
        total += total < 0 ? twice(total) : 0; // untaken
        total += new Late().half(total); // late
    }

    static void natives() {
        int time = twice((int) System.nanoTime()); // natives
        Object list = Arrays.asList(time);
        time = list.hashCode();
    }

    static void fail() {
        try {
            Integer.parseInt("handled"); // fail
        } catch (NumberFormatException e) {
            throw new IllegalStateException("mine");
        }
    }

    static void failures() {
        for (int round = 0; round < 2; round++) {
            try {
                fail();
            } catch (IllegalStateException e) {
                beats++;
            }
        }
        new FutureTask<Void>(Steps::fail, null) {
            @Override
            protected void done() {}
        }.run();
    }

    static void lambdas() {
        List<Integer> two = Arrays.asList(2);
        two.stream().filter(a -> a > 0).map(b -> Stream.of(b).map(c -> c * 3).findAny()).forEach(d -> one()); // lambdas
    }

    static int dive(int n) {
        if (n == 0) {
            return 0; // floor
        }
        int below = n == 300 ? caught(n - 1) : dive(n - 1);
        if (n == 100) throw new IllegalStateException();
        return below + 1;
    }

    static int caught(int n) {
        try {
            return dive(n);
        } catch (IllegalStateException e) {
            return 1000;
        }
    }

    static String slow() throws InterruptedException {
        Thread.sleep(1200); // slow
        return "late";
    }

    static void meet(int number) {
        beats += 0; // meet
    }

    static Thread start(String name, Runnable task) throws Exception {
        Thread thread = new Thread(task);
        if (Boolean.getBoolean("virtual")) {
            Object builder = Thread.class.getMethod("ofVirtual").invoke(null);
            thread = (Thread) Class.forName("java.lang.Thread$Builder")
                         .getMethod("unstarted", Runnable.class)
                         .invoke(builder, task);
        }
        thread.setName(name);
        thread.start();
        return thread;
    }

    /** Returns once the other thread is about to meet, and has had time to. */
    static Thread invite() throws Exception {
        CountDownLatch running = new CountDownLatch(1);
        Thread guest = start("guest", () -> {
            running.countDown();
            meet(1);
        });
        running.await();
        guest.join(500);
        return guest;
    }

    static void others() throws Exception {
        Thread guest = invite(); // invite
        guest.join(); // invited
        start("needed", () -> meet(2)).join(); // join
        one(); // joined
    }

    static void beat() {
        while (!isReleased) {
            beats++; // beat
            java.util.concurrent.locks.LockSupport.parkNanos(1_000_000);
        }
    }

    static boolean awaitBeats() throws InterruptedException {
        for (long before = beats; beats < before + 3;) Thread.sleep(1);
        return true;
    }

    static void alone() throws Exception {
        Thread heart = new Thread(Steps::beat, "heart");
        heart.start();
        start("lone", () -> {
            meet(3);
            isReleased = true; // release
        }).join();
        heart.join();
    }

    static synchronized String name() {
        return Thread.currentThread().getName();
    }

    static synchronized void spin() {
        while (!isReleased) beats++;
    }

    static void proxy() {
        Priced priced = (Priced) Proxy.newProxyInstance(
            Steps.class.getClassLoader(), new Class<?>[] {Priced.class}, (self, method, arguments) -> 7); // handler
        int price = priced.price(); // proxy
    }

    static void deep() throws InterruptedException {
        plain(2000);
        plain(2000);
        dive(400);
        slow();
    }

    static int plain(int n) {
        if (n == 0) {
            return 0; // bottom
        }
        return plain(n - 1) + 1;
    }

    static void later() throws InterruptedException {
        for (int round = 0; round < 3; round++) { // later
            one(); // again
            beats++;
            while (!isReleased) Thread.sleep(1);
        }
    }

    static void rest() throws InterruptedException {
        GO.await();
    }

    public static void main(String[] scenes) throws Exception {
        for (String scene : scenes) Steps.class.getDeclaredMethod(scene).invoke(null);
    }
}
