/** Code whose shape a breakpoint or a condition must see through. */
public final class Shapes {
    int count = 5;

    final class Inner {
        final int sum;

        Inner(int more) {
            sum = more + count; // @inner
        }
    }

    static int whileLoop(int left) {
        while (left > 0) left--;
        return left;
    }

    static int doLoop(int left) {
        do {
            if (left == 2) doLoop(1);
        } while (--left > 0);
        return left;
    }

    static int switchLoop(int left) {
        for (;;) {
            switch (left--) {
                case 0:
                    return left;
                case 1:
                    continue;
                default:
            }
        }
    }

    static final class Order {
        int getId() {
            return 2;
        }
    }

    static final class Late {
        static final int SEEN = Early.total;

        static int seen() {
            return SEEN;
        }
    }

    static final class Early { static int total = weigh(new Order()); }

    static int weigh(Order order) {
        return 3;
    }

    public static void main(String[] arguments) {
        final class Local {
            void use() {}
        }
        new Local().use();
        new Shapes().new Inner(1);
        for (int i = 0; i < 2; i++) {
            whileLoop(3);
            doLoop(3);
            switchLoop(3);
        }
        System.exit(Early.total + Late.seen());
    }
}
