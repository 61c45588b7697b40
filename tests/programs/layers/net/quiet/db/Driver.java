package net.quiet.db;

/** A library that no list knows. */
public final class Driver {
    public static void query(int layers) throws InterruptedException {
        if (layers > 0) query(layers - 1);
        System.out.println("READY");
        Thread.sleep(3_600_000);
    }
}
