import java.io.IOException;
import java.io.InputStream;
import java.net.URL;
import java.net.URLClassLoader;
import java.util.concurrent.Semaphore;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.LockSupport;

/** The debugged program. Usage: Subject platform|virtual SCENARIO. A worker calls ready(), then the scenario. */
public class Subject {
    static ThreadFactory threads = Thread::new;
    static volatile boolean done;
    static volatile long progress;
    static Object kept;

    public static void main(String[] args) throws Exception {
        if (args[0].equals("virtual")) {
            Object builder = Thread.class.getMethod("ofVirtual").invoke(null);
            threads = (ThreadFactory) Class.forName("java.lang.Thread$Builder").getMethod("factory").invoke(builder);
        }
        Runnable scenario = scenario(args[1]);
        start("worker", () -> {
            ready();
            scenario.run();
        }).join();
    }

    static Runnable scenario(String name) {
        switch (name) {
            case "program":
                return Program::run;
            case "calls":
                return Subject::calls;
            case "parkThenCalls":
                return () -> {
                    park();
                    calls();
                };
            case "returns":
                return Subject::returns;
            case "spin":
                return Subject::spin;
            case "park":
                return Subject::park;
            case "announcedPark":
                return () -> {
                    System.out.println("parking");
                    park();
                };
            case "showObject":
                return () -> System.out.println(new Object());
            case "dumpObject":
                return Subject::dumpObject;
            case "retransformed":
                return () -> {
                    if (Natives.retransform(Swapped.class) == 0) calls();
                };
            case "probed":
                return () -> Probed.run();
            case "throwaways":
                return () -> Throwaways.run();
            case "notAlive":
                return () -> {
                    Thread ended = start("ended", Subject::ready);
                    join(ended);
                    kept = new Thread[] {threads.newThread(Subject::ready), ended};
                    leaf();
                    unloadAmidEvents();
                };
            case "graal":
                return () -> System.out.println(org.graalvm.compiler.Stand.version());
            case "linger":
                return Natives::linger;
            case "underNative":
                return () -> Natives.call(Subject::leaf);
            case "crowd":
                return Subject::crowd;
            case "herd":
                return Subject::herd;
            case "orders":
                return () -> Orders.run();
            case "storm":
                return Subject::storm;
            case "contend":
                return Subject::contend;
            case "unload":
                return Subject::unload;
            case "throws":
                return Subject::throwTwice;
            case "monitored":
                return Subject::monitored;
            case "stuckInSystem":
                return Monitoring::stay;
            case "sharedCall":
                return Subject::sharedCall;
            case "foreignWrite":
                return Subject::foreignWrite;
            case "mapped":
                return () -> Mapped.run();
            default:
                throw new IllegalArgumentException(name);
        }
    }

    static Thread start(String name, Runnable task) {
        Thread thread = threads.newThread(task);
        thread.setName(name);
        thread.start();
        return thread;
    }

    static void join(Thread thread) {
        try {
            thread.join();
        } catch (InterruptedException e) {
            throw new IllegalStateException(e);
        }
    }

    static void ready() {}

    static void leaf() {}

    static void calls() {
        String result = Swapped.outer(7);
        System.out.println(result + " after " + progress);
    }

    static boolean giveBoolean() {
        return false;
    }
    static byte giveByte() {
        return 0;
    }
    static char giveChar() {
        return '0';
    }
    static short giveShort() {
        return 0;
    }
    static int giveInt() {
        return 0;
    }
    static long giveLong() {
        return 0;
    }
    static float giveFloat() {
        return 0;
    }
    static double giveDouble() {
        return 0;
    }
    static String giveString() {
        return "0";
    }
    static void giveVoid() {
        progress = 1;
    }

    static void returns() {
        giveVoid();
        System.out.println(giveBoolean() + " " + giveByte() + " " + giveChar() + " " + giveShort() + " " + giveInt()
            + " " + giveLong() + " " + giveFloat() + " " + giveDouble() + " " + giveString() + " " + progress);
    }

    static String describe(boolean z, byte b, char c, short s, int i, long j, float f, double d, String text) {
        return z + " " + b + " " + c + " " + s + " " + i + " " + j + " " + f + " " + d + " " + text;
    }

    static int spinning() {
        while (!done) progress++;
        return 0;
    }

    static void spin() {
        System.out.println("spun " + spinning());
    }

    static void park() {
        while (!done) LockSupport.parkNanos(20_000_000);
    }

    static void block() {
        leaf();
        park();
        System.out.println("unblocked");
    }

    static void roam(int rounds) {
        for (int i = 0; i != rounds; i++) {
            leaf();
            Thread.yield();
            LockSupport.parkNanos(2_000_000);
        }
    }

    /** Threads that keep mounting and unmounting, and ever new ones. */
    static void crowd() {
        for (int i = 0; i < 3; i++) start("roamer", () -> roam(-1));
        for (;;) join(start("roamer", () -> roam(3)));
    }

    static void graze(Semaphore gate) {
        gate.acquireUninterruptibly();
    }

    static void herd() {
        Semaphore gate = new Semaphore(0);
        join(start("ended", Subject::leaf));
        kept = threads.newThread(Subject::leaf);
        for (int i = 0; i < 50; i++) {
            Thread thread = start("grazer", () -> graze(gate));
            while (thread.getState() != Thread.State.WAITING) Thread.yield();
        }
        System.out.println("herded");
        crowd();
    }

    static void storm() {
        AtomicBoolean isEnding = new AtomicBoolean();
        for (int i = 0; i < 3; i++) {
            start("stormer", () -> {
                while (!done) {
                    try {
                        join(start("gust", Subject::leaf));
                        fail();
                    } catch (IllegalStateException expected) {
                        progress++;
                    }
                }
                if (isEnding.compareAndSet(false, true)) System.exit(42);
                for (;;) join(start("gust", Subject::leaf));
            });
        }
        for (;;) LockSupport.park();
    }

    static void contend() {
        Object lock = kept = new Program.Shape();
        Thread rival;
        synchronized (lock) {
            rival = start("rival", () -> {
                synchronized (lock) {
                    try {
                        lock.wait(7);
        }
        catch (InterruptedException e) {
            throw new IllegalStateException(e);
        }
    }
});
park();
}
join(rival);
}

static void loadOnce() {
    URL[] path = {Subject.class.getProtectionDomain().getCodeSource().getLocation()};
    try (URLClassLoader loader = new URLClassLoader(path, null)) {
        Class.forName("Swapped", true, loader);
    } catch (Exception e) {
        throw new IllegalStateException(e);
    }
}

static void unload() {
    loadOnce();
    while (!done) {
        System.gc();
        LockSupport.parkNanos(20_000_000);
    }
}

/** The agent of JDK 8 notices an unloaded class only at the next event, such as the start of a thread. */
static void unloadAmidEvents() {
    loadOnce();
    while (!done) {
        System.gc();
        Thread passer = new Thread(() -> LockSupport.parkNanos(20_000_000));
        passer.start();
        join(passer);
    }
}

static void dumpObject() {
    StringBuilder line = new StringBuilder("bytes ");
    try (InputStream in = Object.class.getResourceAsStream("Object.class")) {
        for (int next; (next = in.read()) >= 0;) line.append(String.format("%02x", next));
    } catch (IOException e) {
        throw new IllegalStateException(e);
    }
    System.out.println(line);
}

static void fail() {
    throw new IllegalStateException("failed");
}

static void throwTwice() {
    try {
        fail();
    } catch (IllegalStateException expected) {
        progress++;
    }
    throw new UnsupportedOperationException("uncaught");
}

static void monitored() {
    Monitoring.around(new Runnable() {
        @Override
        public void run() {
            leaf();
        }
    });
    while (!done) Monitoring.busy();
}

static void shared(boolean waits) {
    if (progress++ >= 0) waitIf(waits);
    leaf();
}

static void waitIf(boolean waits) {
    if (waits) park();
}

static void sharedCall() {
    Thread other = new Thread(() -> {
        while (!done) shared(false);
    });
    other.start();
    shared(true);
    join(other);
}

static void foreignWrite() {
    Program.Shape shape = new Program.Shape();
    join(start("foreign", () -> Natives.bump(shape)));
    Natives.bump(shape);
}
}
