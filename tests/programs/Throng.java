import java.util.concurrent.CountDownLatch;

/** So many parked virtual threads that reading them takes a while. The argument is their number. */
public final class Throng {
    public static void main(String[] args) throws Exception {
        int count = Integer.parseInt(args[0]);
        CountDownLatch started = new CountDownLatch(count);
        for (int i = 0; i < count; i++) {
            Thread.ofVirtual().name("member").start(() -> {
                started.countDown();
                Stage.parkForever();
            });
        }
        started.await();
        Stage.serve();
    }
}
