import static java.lang.Thread.State.BLOCKED;
import static java.lang.Thread.State.WAITING;

import java.net.URL;
import java.net.URLClassLoader;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;

/** What is hard to show on a page: long and similar names, deep and rare stacks, and one class in many loaders. */
public class Awkward {
    public static final class Plugin { final long[] state = new long[600]; }

    static final List<Object> PLUGINS = new ArrayList<>();

    static void deadlock() throws Exception {
        Lock lock = new ReentrantLock();
        Object ledger = new Object();
        CountDownLatch both = new CountDownLatch(2);
        Thread first = Stage.start("https-jsse-nio-8443-exec-111", () -> {
            synchronized (ledger) {
                Stage.meet(both);
                lock.lock();
    }
});
Stage.start("https-jsse-nio-8443-exec-121", BLOCKED, () -> {
    lock.lock();
    Stage.meet(both);
    AbstractTransactionalSettlementCoordinator.settle(ledger);
});
Stage.await(first, WAITING);
}

static void descend(int depth) {
    if (depth == 0) bottom();
    descend(depth - 1);
}

static void bottom() {
    Stage.parkForever();
}

static void rare() {
    Stage.parkForever();
}

public static void main(String[] args) throws Exception {
    deadlock();
    Stage.start("ring-a", WAITING, () -> descend(80));
    Stage.start("ring-ab", WAITING, () -> descend(80));
    Stage.start("loner", WAITING, Awkward::rare);
    Stage.Action idle = Stage::parkForever;
    List<Thread> workers = new ArrayList<>();
    for (int i = 0; i < 520; i++) workers.add(Stage.start("worker-" + i, idle));
    for (Thread worker : workers) {
        while (worker.getState() != WAITING) Thread.sleep(1);
    }
    URL[] here = {Awkward.class.getProtectionDomain().getCodeSource().getLocation()};
    for (int i = 0; i < 200; i++)
        PLUGINS.add(new URLClassLoader(here, null).loadClass("Awkward$Plugin").getConstructor().newInstance());
    System.out.println("READY");
    System.in.read();
}
}
