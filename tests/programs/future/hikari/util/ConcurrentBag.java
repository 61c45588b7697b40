package future.hikari.util;

import java.util.concurrent.SynchronousQueue;

/** Where borrowers wait in a version of HikariCP that is yet to come. Its pool is no longer at hand there. */
public final class ConcurrentBag {
    public AutoCloseable borrow() throws InterruptedException {
        return new SynchronousQueue<AutoCloseable>().take();
    }
}
