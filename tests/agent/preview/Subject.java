/** The debugged program for value objects. It takes the place of the usual Subject. */
public class Subject {
    static value class Point {
        int x, y;

        Point(int x, int y) {
            this.x = x;
            this.y = y;
        }

        Point moved(int by) {
            return new Point(x + by, y + by);
        }
    }

    static value record Pair(byte low, byte high) {}

    static class Holder {
        Point point = new Point(1, 2);
        Pair pair = new Pair((byte) 3, (byte) 4);
        Integer boxed = 1000;
    }

    static Holder holder;
    static Pair[] pairs;
    static Integer[] numbers;

    static void ready() {}

    static void leaf() {}

    static Point take(int i, Point point, Integer boxed) {
        holder.point = point;
        holder.pair = pairs[i % 2];
        holder.boxed = boxed;
        return point.moved(holder.point.x);
    }

    public static void main(String[] args) {
        holder = new Holder();
        pairs = new Pair[] {new Pair((byte) 5, (byte) 6), null, new Pair((byte) 5, (byte) 6)};
        numbers = new Integer[] {1000, null, 2000};
        ready();
        for (int i = 1; i < 4; i++) {
            System.gc();
            take(i, new Point(10 * i, 20 * i), 1000 * i);
        }
        leaf();
    }
}
