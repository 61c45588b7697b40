import java.util.function.IntUnaryOperator;

/** A deterministic program with each thing that a fast path could get wrong. */
final class Program {
    interface Limits {
        int[] BOUNDS = {3};

        default int bound() {
            return BOUNDS[0];
        }
    }

    static class Shape implements Limits {
        static long total;
        int size;
        double weight;
        boolean odd;
        byte small;
        char letter;
        float ratio;
        String label;

        int grow(int by) {
            size += by;
            total += size;
            odd = size % 2 == 1;
            small = (byte) -size;
            letter = (char) ('a' + size);
            ratio = size / 4f;
            if (odd) return -size;
            return size;
        }

        synchronized double weigh(long grams, double factor) {
            return weight = grams * factor;
        }

        String name() {
            return label = "shape" + size;
        }

        static long sum() {
            return total;
        }

        boolean isOdd() {
            return odd;
        }
    }

    /** Names the fields that it inherits as its own. */
    static class Square extends Shape {
        int area() {
            total++;
            return size * size;
        }
    }

    /** Hides a field with one of the same name and type. */
    static class Circle extends Shape {
        int size;

        @Override
        int grow(int by) {
            size -= by;
            return super.grow(by);
        }
    }

    static class Late {
        static int count = Helper.seed();

        static float half() {
            return count / 2f;
        }
    }

    static class LateChild extends Late {}

    static class Helper {
        static int seed() {
            Late.count = 5;
            return Late.count + 1;
        }
    }

    static class Loops {
        static int drain(int left) {
            while (left > 0) left--;
            return left;
        }
    }

    /** Long enough for a step to move to breakpoints, and a virtual thread unmounts in it. */
    static void slowly() {
        try {
            Thread.sleep(30);
        } catch (InterruptedException e) {
            throw new IllegalStateException(e);
        }
    }

    static int descend(int depth) {
        if (depth == 0) {
            slowly();
            return 0;
        }
        int below = descend(depth - 1);
        return below + 1;
    }

    static void fail(Shape shape, boolean slow) {
        try {
            if (slow) slowly();
            shape.size = 9;
            throw new IllegalStateException();
        } finally {
            Shape.total--;
        }
    }

    static void round(Shape shape, int round) {
        shape.grow(round + shape.bound());
        shape.weigh(5_000_000_000L, 0.5);
        shape.name();
        IntUnaryOperator twice = value -> shape.grow(value) * 2;
        twice.applyAsInt(Loops.drain(2));
        try {
            fail(round == 1 ? null : shape, round == 2);
        } catch (RuntimeException expected) {
            shape.isOdd();
        }
        if (round == 0) Natives.bump(shape);
        if (round == 1) Natives.call(Shape::sum);
        if (round == 1) LateChild.count++;
        if (round == 2) Late.half();
    }

    static void run() {
        Square square = new Square();
        round(new Shape(), 0);
        square.size = descend(2);
        round(square, 1);
        square.area();
        round(new Circle(), 2);
    }
}
