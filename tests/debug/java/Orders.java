import static java.lang.Math.max;
import static java.util.concurrent.TimeUnit.*;

import com.google.common.collect.*;
import java.sql.Date; /* Not the one of java.util. */
import java.util.*;
import java.util.function.IntConsumer;
import java.util.zip.*;

/** For lambdas, imports, variables of the session, and what objects say of themselves. */
public class Orders {
    static class Order {
        private final int total;

        Order(int total) {
            this.total = total;
        }

        @Override
        public String toString() {
            described++;
            return "order of " + total;
        }
    }

    static final class Rush extends Order {
        Rush() {
            super(90);
        }
    }

    static final class Batch extends ArrayList<Order> {
        private static final long serialVersionUID = 1;
        final String label = "batch";
    }

    static final class Broken {
        @Override
        public String toString() {
            throw new IllegalStateException("broken");
        }
    }

    private interface Rule {
        boolean allows(Order order);
    }

    static int described;
    static IntConsumer earlier;
    static final List<Runnable> LISTENERS = new ArrayList<>();
    final String shop = "corner";

    private static boolean check(Rule rule) {
        return rule.allows(new Rush());
    }

    static List<Order> load() {
        return new ArrayList<>(Arrays.asList(new Order(10), new Order(30), new Rush())); // @load
    }

    void visit(List<Order> orders, int limit, String unused) {
        orders.forEach(order -> {
            int doubled = order.total * 2;
            Arrays.asList(1).forEach(one -> {
                Objects.hash(one, limit); // @nested
            });
        });
    }

    static void remember(int round) {
        String name = "round " + round;
        if (earlier != null) earlier.accept(0);
        earlier = zero -> {
            Objects.hash(zero, round); // @stale
        };
        earlier.accept(1);
    }

    static void announce(String name) {
        if (!LISTENERS.isEmpty()) LISTENERS.get(0).run();
        LISTENERS.add(() -> {
            Objects.hash(); // @listener
        });
        LISTENERS.get(0).run();
    }

    static void descend(int depth, Runnable done) {
        if (depth < 2) descend(depth + 1, () -> Objects.hash()); // @handed
        if (depth == 2) done.run();
    }

    void relay(int depth, Runnable first) {
        if (depth == 3)
            first.run();
        else
            relay(depth + 1, depth != 1 ? first : () -> shop.length()); // @relayed
    }

    static void register(Runnable listener) {
        LISTENERS.add(listener);
        LISTENERS.get(0).run();
    }

    void subscribe(String name) {
        register(() -> shop.length()); // @registered
        Arrays.stream(new int[1])
            .map(zero -> zero + 1) // @chained
            .sum();
    }

    public static void main(String[] arguments) {
        List<Order> orders = load();
        int limit = 20;
        Object other = new java.util.Date();
        Object untyped = orders, broken = new Broken();
        Batch batch = new Batch();
        batch.addAll(orders);
        Object guava = ImmutableList.copyOf(orders), pairs = ImmutableListMultimap.of("a", 1, "a", 2);
        Object numbers = ContiguousSet.closed(1, 1_000_000_000), map = ImmutableMap.of("k", orders.get(0));
        Object kotlinList = kotlin.collections.ArraysKt.asList(new int[] {4, 5});
        Object scalaList = scala.collection.JavaConversions.asScalaBuffer(Arrays.asList("x", "y")).toList();
        Object scalaMap = scala.collection.JavaConversions.mapAsScalaMap(Collections.singletonMap("k", 1));
        Object endless = scala.collection.immutable.Stream$.MODULE$.from(1);
        new Orders().visit(orders, limit, "kept"); // @ready
        remember(1);
        remember(2);
        announce("first");
        announce("second");
        descend(0, null);
        Orders shop = new Orders();
        shop.relay(0, null);
        LISTENERS.clear();
        shop.subscribe("first");
        shop.subscribe("second");
        System.gc();
        System.out.println(max(described, 0) + " " + SECONDS + new Date(0).getTime() + new CRC32().getValue()); // @end
    }
}
