/** A thread in a compiled loop without safepoint polls, holding a lock, while the JVM waits for a safepoint. */
public class Stuck {
    static final Object LOCK = new Object();
    static volatile long sink;

    static long spin(int rounds) {
        long sum = 0;
        synchronized (LOCK) {
            for (int i = 0; i < rounds; i++) {
                for (int j = 0; j < rounds; j++) sum += (sum >>> 3) + (i ^ j);
            }
        }
        return sum;
    }

    public static void main(String[] args) throws Exception {
        for (int i = 0; i < 20_000; i++) sink = spin(20);
        Stage.start("spinner", () -> sink = spin(Integer.MAX_VALUE - 1000));
        Thread.sleep(300);
        Stage.start("queued", Thread.State.BLOCKED, () -> spin(0));
        System.out.println("READY");
        System.gc();
        System.out.println("COLLECTED");
    }
}
