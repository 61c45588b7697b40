import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;

/**
 * Virtual threads that wake after a collection and park again. Each leaves its older frames in the first chunk, where
 * the youngest still has the arguments of its call, which no collector keeps up to date. The depths differ, so that
 * direct calls and those of a method handle are at the cut.
 */
public class Reparked {
    static final int THREADS = 48;
    static final AtomicInteger PARKS = new AtomicInteger();
    static volatile int round;

    /** Passed on, and still in use. */
    record Passed(int id) {
        @Override
        public String toString() {
            return String.valueOf(descend(this, id, 0L, new Dropped()));
        }
    }

    /** Passed on, and then forgotten by the method that got it. */
    record Dropped() {}

    /** Only on an operand stack, below the arguments of a call. */
    record Pending() {}

    static int descend(Passed passed, int depth, long wide, Dropped dropped) {
        dropped = null;
        if (depth > 0) return use(new Pending(), descend(passed, depth - 1, wide, new Dropped()));
        for (int mine = 0; mine < 2; mine++) {
            PARKS.incrementAndGet();
            while (round == mine) LockSupport.park();
        }
        return passed.id();
    }

    static int use(Pending pending, int number) {
        return pending.hashCode() + number;
    }

    static int byHandle(Passed passed) throws Throwable {
        MethodType type = MethodType.methodType(int.class, Passed.class, int.class, long.class, Dropped.class);
        MethodHandle handle = MethodHandles.lookup().findStatic(Reparked.class, "descend", type);
        return (int) handle.invokeExact(passed, passed.id(), 0L, (Dropped) null);
    }

    static int first(Passed passed) {
        return descend(passed, passed.id(), 0L, new Dropped());
    }

    static void run(int number) {
        Passed passed = new Passed(number / 3 % 4);
        try {
            System.out.println(switch (number % 3) {
                case 0 -> use(new Pending(), first(passed));
                case 1 -> use(new Pending(), byHandle(passed));
                default -> use(new Pending(), passed.toString().length());
            });
        } catch (Throwable problem) {
            throw new AssertionError(problem);
        }
    }

    static void awaitParks(Thread[] threads, int count) throws InterruptedException {
        while (PARKS.get() < count)
            Thread.sleep(5);
        for (Thread thread : threads)
            Stage.await(thread, Thread.State.WAITING);
    }

    public static void main(String[] arguments) throws Exception {
                Thread[] threads = new Thread[THREADS];
                for (int i = 0; i < THREADS; i++) {
                    int number = i;
                    threads[i] = Thread.ofVirtual().start(() -> run(number));
                }
                awaitParks(threads, THREADS);
                System.gc();
                round = 1;
                for (Thread thread : threads) LockSupport.unpark(thread);
                awaitParks(threads, 2 * THREADS);
                System.gc();
                System.gc();
                System.out.println("READY");
                System.in.read();
    }
        }
