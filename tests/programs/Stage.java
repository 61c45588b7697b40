import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.locks.LockSupport;

/** What the test programs share: putting threads into a state, and waiting for the test. */
final class Stage {
    interface Action {
        void run() throws Exception;
    }

    private static final List<Object> SURVIVORS = new ArrayList<>();
    private static volatile Object garbage;

    static Runnable unchecked(Action action) {
        return () -> {
            try {
                action.run();
            } catch (Exception e) {
                e.printStackTrace();
                Runtime.getRuntime().halt(1);
            }
        };
    }

    static Thread start(String name, Action action) {
        Thread thread = new Thread(unchecked(action), name);
        thread.setDaemon(true);
        thread.start();
        return thread;
    }

    /** Returns once the thread has stayed in the state for a while. */
    static Thread await(Thread thread, Thread.State state) throws InterruptedException {
        for (int steady = 0; steady < 3; steady = thread.getState() == state ? steady + 1 : 0) Thread.sleep(1);
        return thread;
    }

    static Thread start(String name, Thread.State state, Action action) throws InterruptedException {
        return await(start(name, action), state);
    }

    static void parkForever() {
        while (true) LockSupport.park();
    }

    static void meet(CountDownLatch latch) throws InterruptedException {
        latch.countDown();
        latch.await();
    }

    /** Allocates so that collections run and leave sparse pages to compact. */
    static void churn(int megabytes) {
        for (int i = 0; i < megabytes * 1024; i++) {
            garbage = new byte[1000];
            if (i % 64 == 0) SURVIVORS.add(garbage);
            if (SURVIVORS.size() > 2000) SURVIVORS.subList(0, 1000).clear();
        }
    }

    /** Says READY, then obeys a line at a time until standard input ends. */
    static void serve() throws IOException {
        BufferedReader input = new BufferedReader(new InputStreamReader(System.in, "UTF-8"));
        System.out.println("READY");
        for (String line; (line = input.readLine()) != null;) {
            if (line.equals("gc")) System.gc();
            if (line.equals("churn")) churn(150);
            if (line.equals("churn forever")) start("churn", Stage::churnForever);
            System.out.println("DONE");
        }
    }

    private static void churnForever() {
        while (true) churn(10);
    }
}
