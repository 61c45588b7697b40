import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Adds to the threads of Locals what else a debugger looks at. */
public final class Browsed<T extends Comparable<T>> implements Runnable {
    interface Shape {
        int SIDES = 4;
    }

    enum Color { RED, GREEN }

    static final class Item implements Shape {
        final String name;
        Item next;

        Item(String name) {
            this.name = name;
        }
    }

    static final class Broken { static final int VALUE = Integer.parseInt("none"); }

    static final String ODD_TEXT = "nul\0 é \u20ac \ud83d\ude00";
    static final Object[] ARRAYS = {new boolean[] {true, false}, new byte[] {-1}, new char[] {'\uffff'},
        new short[] {-2}, new int[0], new long[] {Long.MIN_VALUE}, new float[] {Float.NaN}, new double[] {-0.0},
        new String[][] {{"deep", null}}};
    static final Class<?>[] MIRRORS = {int.class, void.class, String[].class, Shape.class, Broken.class};
    static final Item SHARED = new Item("shared");
    static final Item[] ITEMS = {new Item("first"), SHARED};
    static final Object SIGNAL = new StringBuilder();
    static final Map<String, List<? super Color>> GENERIC = new HashMap<>();
    static final Thread UNSTARTED = new Thread("unstarted"), ENDED = new Thread("ended");
    static Color color = Color.GREEN;
    T item;

    @Override
    public synchronized void run() {
        synchronized (SHARED) {
            synchronized (SHARED) {
                Stage.parkForever();
            }
        }
    }

    public static void main(String[] arguments) throws Exception {
        ITEMS[0].next = SHARED;
        new Item("garbage").next = SHARED;
        try {
            System.out.println(Broken.VALUE);
        } catch (ExceptionInInitializerError expected) {
            ENDED.start();
            ENDED.join();
        }
        Thread holder = new Thread(new ThreadGroup("own group"), new Browsed<String>(), "holder");
        holder.start();
        Stage.await(holder, Thread.State.WAITING);
        Stage.start("waiter", Thread.State.WAITING, () -> {
            synchronized (SIGNAL) {
                SIGNAL.wait();
    }
});
Stage.start("entering", Thread.State.BLOCKED, () -> new Browsed<String>().run());
Stage.start("sleeper", Thread.State.TIMED_WAITING, () -> Thread.sleep(Long.MAX_VALUE));
/* The agent stops this one at a safepoint, with its values in registers. */
for (int round = Integer.parseInt(arguments[0]); round > 0; round--) Locals.callSpin();
Stage.start("spin", () -> {
    while (!Locals.isArmed) Thread.sleep(1);
    Locals.callSpin();
});
Locals.main(arguments);
}
}
