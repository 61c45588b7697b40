import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.locks.LockSupport;

/** Many virtual threads with one stack, and one with another. */
public class Crowd {
    static void stay(int number) {
        // Compiled code keeps only a variable that it will use again.
        while (number != Integer.MIN_VALUE) LockSupport.park();
    }

    public static void main(String[] arguments) throws InterruptedException {
        List<Thread> threads = new ArrayList<>();
        for (int i = 0; i < Integer.getInteger("guests", 2000); i++) {
            int number = i;
            threads.add(Thread.ofVirtual().name("guest-" + i).start(() -> stay(number)));
        }
        threads.add(Thread.ofVirtual().name("loner").start(() -> stay(-1)));
        for (Thread thread : threads)
            while (thread.getState() != Thread.State.WAITING) Thread.sleep(1);
        System.out.println("READY");
        threads.get(0).join();
    }
}
