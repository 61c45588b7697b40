import java.util.Random;

/**
 * A fixed number of objects, among others that grow old and die, so that collections of every kind keep moving them.
 * Arguments: how many, and after how many rounds a full collection comes. A line on standard input starts the work.
 */
public class Ageing {
    static final class Kept {}

    static Object scratch;

    public static void main(String[] args) throws Exception {
        Object[] kept = new Object[Integer.parseInt(args[0])], passing = new Object[kept.length];
        Random random = new Random(1);
        for (int i = 0; i < kept.length; i++) {
            kept[i] = new Kept();
            passing[i] = new byte[random.nextInt(40)];
        }
        System.gc();
        System.out.println("READY");
        System.in.read();
        System.out.println("working");
        for (int round = 1; kept[round % kept.length] != null; round++) {
            for (int i = 0; i < 2000; i++) passing[random.nextInt(passing.length)] = new byte[random.nextInt(40)];
            for (int i = 0; i < 100; i++) scratch = new long[random.nextInt(1000)];
            if (round % Integer.parseInt(args[1]) == 0) System.gc();
            Thread.sleep(1);
        }
    }
}
