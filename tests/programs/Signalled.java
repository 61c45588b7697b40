import java.util.concurrent.locks.Condition;
import java.util.concurrent.locks.ReentrantLock;

/** A deadlock in which one thread has been signalled, and still looks as if it awaited its condition. */
public class Signalled {
    public static void main(String[] args) throws Exception {
        Object monitor = new Object();
        ReentrantLock lock = new ReentrantLock();
        Condition condition = lock.newCondition();
        Stage.Action await = () -> {
            lock.lock();
            condition.await();
        };
        Stage.start("signalled", Thread.State.WAITING, () -> {
            synchronized (monitor) {
                await.run();
    }
});
Stage.start("not signalled", Thread.State.WAITING, await);
Stage.start("signaller", Thread.State.BLOCKED, () -> {
    lock.lock();
    condition.signal();
    synchronized (monitor) {
        lock.unlock();
    }
});
Stage.serve();
}
}
