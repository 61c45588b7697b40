import java.lang.ref.SoftReference;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Objects to ask questions about. The tests work out the same values from an item's id. */
public class Catalog {
    enum Color { RED, GREEN, BLUE }

    interface Priced {}

    static final class Maker {
        final String name;

        Maker(String name) {
            this.name = name;
        }
    }

    static class Item implements Priced {
        final long id;
        final Color color;
        final Maker maker;
        final BigDecimal price;
        final Integer stock;
        final List<String> tags = new ArrayList<>();

        Item(int id) {
            this.id = id;
            color = Color.values()[id % 3];
            maker = id % 10 == 0 ? null : new Maker("maker-" + id % 4);
            price = BigDecimal.valueOf(id % 5 * 450, 2);
            stock = 1000 + id % 2;
        }
    }

    static final class Gift extends Item {
        final byte[] wrapping;

        Gift(int id) {
            super(id);
            wrapping = new byte[id * 100];
        }
    }

    static final class Link {
        final Link next;

        Link(Link next) {
            this.next = next;
        }
    }

    static final class Cached {}

    static final class Dropped {}

    static final class Twin {
        static final class Maker {}
    }

    static final List<Item> ITEMS = new ArrayList<>();
    static final Map<String, String> LARGE = new HashMap<>();
    static final Object[] KEPT = {new Twin.Maker(), new SoftReference<>(new Cached()), "\u001b[31m, \"red\""};
    static final List<String> NESTED_NAMESAKE = java.util.Arrays.asList("of ArrayList");
    static Object scratch;
    static Link chain;

    public static void main(String[] args) throws Exception {
        for (int id = 0; id < 1000; id++) ITEMS.add(id < 990 ? new Item(id) : new Gift(id));
        for (int i = 0; i < 7777; i++) LARGE.put("key" + i, "");
        for (int i = 0; i < 500; i++) chain = new Link(chain);
        System.gc();
        for (int i = 0; i < 25; i++) scratch = new Dropped();
        scratch = null;
        System.out.println("READY");
        System.in.read();
    }
}
