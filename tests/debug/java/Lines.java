/** Lines that the compiler enters more than once. Each marked one is to stop as often as its mark says. */
public class Lines {
    static final class Plain {
        int first = 1;
        final String second = "two";

        // clang-format off
        Plain(int value) { first = value; } // @1
        // clang-format on
    }

    static final class Guarded {
        int number;

        {
            try {
                number = Integer.parseInt("none");
            } catch (NumberFormatException e) {
                number = -1;
            }
        }

        // clang-format off
        Guarded() { number++; } // @1
        // clang-format on
    }

    final class Inner {
        int first = count;

        // clang-format off
        Inner(int value) { first += value; } // @1
        // clang-format on
    }

    static final class Link { Link next; }

    int count;

    void walk(Link head) {
        count = 0;
        for (Link link = head; link != null; link = link.next) { // @1
            count++; // @2
        }
    }

    void leave(int way) {
        try {
            if (way == 0) return;
            if (way == 1) throw new IllegalStateException();
            if (way == 2) throw new IllegalArgumentException();
        } catch (IllegalStateException e) {
            count--;
        } finally {
            count++; // @4
        }
    }

    void repeat() {
        for (int round = 0;; round++) {
            try {
                if (round == 0) continue;
                if (round == 2) break;
            } finally {
                count++; // @3
            }
        }
    }

    public static void main(String[] arguments) {
        Lines lines = new Lines();
        lines.count = new Plain(3).first + new Guarded().number + lines.new Inner(4).first;
        Link head = new Link();
        head.next = new Link();
        lines.walk(head);
        lines.repeat();
        for (int way = 0; way < 4; way++) {
            try {
                lines.leave(way);
            } catch (IllegalArgumentException e) {
                lines.count = 0;
            }
        }
    }
}
