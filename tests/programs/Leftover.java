/** A compiled frame that spins between safepoints, with one object in use and a collected one still in a slot. */
public class Leftover {
    static final class Held { volatile boolean isSpinning; }

    static final class Collected {}

    static volatile boolean isWarm;
    static volatile int spins;

    static void keep(Object object) {}

    static void spin(int length) {
        Held held = new Held();
        Collected[] collected = new Collected[length];
        keep(held);
        keep(collected);
        while (isWarm) {
            held.isSpinning = true;
            spins = 1;
        }
    }

    public static void main(String[] arguments) throws Exception {
        for (int i = 0; i < 5000; i++) spin(1);
        isWarm = true;
        // So large that it has a page to itself, which the next collection frees.
        Thread spinner = new Thread(() -> spin(1 << 20));
        spinner.setDaemon(true);
        spinner.start();
        while (spins == 0) Thread.sleep(5);
        System.gc();
        Stage.serve();
    }
}
