import java.net.URL;
import java.net.URLClassLoader;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.locks.LockSupport;

/** What conditions and log points look at. */
public final class Orders {
    static volatile boolean isOpen;
    static int seen;
    final List<String> names = new ArrayList<>();
    final short[] codes = {-1, 2};
    long total;

    void take(int i, long amount, double rate, float share, byte sign, char mark, String name, Object extra) {
        total += amount;
        names.add(name);
    }

    boolean takesAgain() {
        take(-1, 0, 0, 0, (byte) 0, ' ', "again", null);
        return true;
    }

    static boolean blocks() {
        System.out.println("blocking");
        while (!isOpen) LockSupport.parkNanos(1_000_000);
        return true;
    }

    static void loaded() {}

    /** Sets the origin of another loader's Twin. This class's own loader never loads that name. */
    static void loadTwin() {
        URL[] path = {Orders.class.getProtectionDomain().getCodeSource().getLocation()};
        try {
            Class<?> twin = new URLClassLoader(path, null).loadClass("Twin");
            twin.getField("origin").set(null, "foreign");
            Subject.kept = twin;
        } catch (ReflectiveOperationException e) {
            throw new IllegalStateException(e);
        }
    }

    static void run() {
        loadTwin();
        Orders orders = new Orders();
        loaded();
        for (int i = 0; i < 100; i++) {
            if (i % 25 == 0) System.gc();
            orders.take(i, i * 10_000_000_000L, i / 4.0, i / 2f, (byte) -i, (char) ('a' + i % 26), "order-" + i,
                i % 10 == 9 ? (Object) i : null);
        }
        System.out.println("taken " + orders.names.size() + " " + orders.total + " " + seen);
        Subject.leaf();
    }
}
