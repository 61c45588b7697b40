import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CountDownLatch;

/** So many parked virtual threads that reading them takes a while. The argument is their number. */
public final class Throng {
    static final List<Thread> MEMBERS = new ArrayList<>();

    public static void main(String[] args) throws Exception {
        int count = Integer.parseInt(args[0]);
        CountDownLatch started = new CountDownLatch(count);
        for (int i = 0; i < count; i++) {
            MEMBERS.add(Thread.ofVirtual().name("member").start(() -> {
                started.countDown();
                Stage.parkForever();
            }));
        }
        started.await();
        Stage.serve();
    }
}
