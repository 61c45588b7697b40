/** Parked virtual threads that the collector moves again and again, with short gaps between its collections. */
public class Sliding {
    static final Object[] BALLAST = new Object[3000];

    public static void main(String[] args) throws Exception {
        for (int i = 0; i < BALLAST.length; i++) {
            BALLAST[i] = new byte[1000];
            Thread thread = (Thread) Thread.class.getMethod("startVirtualThread", Runnable.class)
                                .invoke(null, Stage.unchecked(Stage::parkForever));
            while (thread.getState() != Thread.State.WAITING) Thread.yield();
        }
        Stage.start(new String(new char[40]).replace('\0', '\u9577'), Stage::parkForever);
        System.out.println("READY");
        for (int i = 0;; i++) {
            BALLAST[i % BALLAST.length] = null; // What lies behind it slides down.
            System.gc();
            Thread.sleep(i % 8);
        }
    }
}
