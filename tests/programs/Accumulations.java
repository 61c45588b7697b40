import com.github.benmanes.caffeine.cache.Caffeine;
import com.google.common.cache.CacheBuilder;
import java.net.URL;
import java.net.URLClassLoader;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;

/** Each line of input names a method here that keeps about 12 MB in a way of its own. */
public class Accumulations {
    static final class Order {
        final byte[] lines = new byte[2000];
        Order earlier;
    }

    static final class Service {
        final Map<Integer, Order> byNumber = new HashMap<>();
        final List<Runnable> listeners = new CopyOnWriteArrayList<>();
        Order latest;
    }

    final class Task implements Runnable {
        final byte[] request = new byte[2000];
        final Service service = SERVICE;

        @Override
        public void run() {}
    }

    static final class Customer {
        final String country;
        final List<String> notes = new ArrayList<>(0);
        final List<String> tags = new ArrayList<>(110);
        final int[] flags = {1, 2, 3, 4};

        Customer(String country) {
            this.country = country;
            tags.add(country);
        }
    }

    public static final class Plugin { static final byte[] STATE = new byte[300_000]; }

    static final int COUNT = 6000;
    static final Service SERVICE = new Service();
    static final ThreadLocal<List<Order>> RECENT = ThreadLocal.withInitial(ArrayList::new);
    static final ThreadLocal<Object> CONTEXT = new ThreadLocal<>();
    static final List<Object> KEPT = new ArrayList<>();
    static final List<Order> AUDIT = new LinkedList<>();
    static final List<Order> NEW = new ArrayList<>();
    static final List<Order> PAID = new ArrayList<>();
    static final List<Order> SENT = new ArrayList<>();
    static Object cache;
    static Object sameCache;
    static ExecutorService workers;

    static void drop() {
        NEW.clear();
        PAID.clear();
        SENT.clear();
        SERVICE.byNumber.clear();
        SERVICE.listeners.clear();
        SERVICE.latest = null;
        CONTEXT.remove();
        KEPT.clear();
        AUDIT.clear();
        cache = sameCache = null;
    }

    static void fill(Object filled, Map<Integer, Order> orders, int count) {
        for (int i = 0; i < count; i++) orders.put(i, new Order());
        cache = filled;
    }

    static void guava(CacheBuilder<Object, Object> builder, int count) {
        com.google.common.cache.Cache<Integer, Order> orders = builder.build();
        fill(orders, orders.asMap(), count);
    }

    static void caffeine(long limit, int count) {
        com.github.benmanes.caffeine.cache.Cache<Integer, Order> orders =
            Caffeine.newBuilder().executor(Runnable::run).maximumSize(limit).build();
        fill(orders, orders.asMap(), count);
    }

    static void guava() {
        guava(CacheBuilder.newBuilder(), COUNT);
    }

    static void boundedGuava() {
        guava(CacheBuilder.newBuilder().maximumSize(COUNT), 2 * COUNT);
    }

    static void caffeine() {
        caffeine(1_000_000, COUNT);
    }

    static void boundedCaffeine() {
        caffeine(COUNT, 2 * COUNT);
    }

    static void map() {
        for (int i = 0; i < COUNT; i++) SERVICE.byNumber.put(SERVICE.byNumber.size(), new Order());
    }

    static void chain() {
        for (int i = 0; i < COUNT; i++) {
            Order order = new Order();
            order.earlier = SERVICE.latest;
            SERVICE.latest = order;
        }
    }

    static void listeners() {
        for (int i = 0; i < COUNT; i++) {
            Order order = new Order();
            SERVICE.listeners.add(() -> order.lines[0]++);
        }
    }

    static void twoOwners() {
        map();
        AUDIT.addAll(SERVICE.byNumber.values());
    }

    static void alias() {
        guava();
        sameCache = cache;
    }

    static void spread() {
        for (int i = 0; i < COUNT; i++) (i % 3 == 0 ? NEW : i % 3 == 1 ? PAID : SENT).add(new Order());
    }

    static void queue() {
        workers = Executors.newFixedThreadPool(2);
        for (int i = 0; i < 2; i++) workers.execute(Stage::parkForever);
        for (int i = 0; i < COUNT; i++) workers.submit(new Accumulations().new Task());
    }

    static void threadLocals() throws Exception {
        CountDownLatch filled = new CountDownLatch(20);
        for (int thread = 0; thread < 20; thread++) {
            Stage.start((thread % 2 == 0 ? "http-" : "batch-") + thread, () -> {
                for (int i = 0; i < COUNT / 20; i++) RECENT.get().add(new Order());
                filled.countDown();
                Stage.parkForever();
            });
        }
        filled.await();
    }

    static void local() throws Exception {
        Stage.start("importer", Thread.State.WAITING, Accumulations::importAll);
    }

    static void importAll() {
        List<Order> batch = new ArrayList<>();
        for (int i = 0; i < COUNT; i++) batch.add(new Order());
        while (!batch.isEmpty()) java.util.concurrent.locks.LockSupport.park();
    }

    static void loaders() throws Exception {
        URL[] here = {Accumulations.class.getProtectionDomain().getCodeSource().getLocation()};
        for (int i = 0; i < 40; i++) {
            Class<?> loaded = new URLClassLoader(here, null).loadClass("Accumulations$Plugin");
            Object plugin = loaded.getConstructor().newInstance();
            if (i == 0)
                CONTEXT.set(plugin);
            else if (i < 35)
                KEPT.add(plugin);
        }
    }

    static void waste() {
        for (int i = 0; i < 20_000; i++) KEPT.add(new Customer(new StringBuilder("Ruri").append("tania").toString()));
    }

    public static void main(String[] args) throws Exception {
        Troubles.play(Accumulations.class, args);
    }
}
