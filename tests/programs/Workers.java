import com.github.benmanes.caffeine.cache.AsyncLoadingCache;
import com.github.benmanes.caffeine.cache.Caffeine;
import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import com.google.common.util.concurrent.MoreExecutors;
import io.netty.bootstrap.ServerBootstrap;
import io.netty.channel.Channel;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.ChannelInitializer;
import io.netty.channel.DefaultEventLoop;
import io.netty.channel.EventLoop;
import io.netty.channel.nio.NioEventLoopGroup;
import io.netty.channel.socket.nio.NioServerSocketChannel;
import io.netty.util.ReferenceCountUtil;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.ForkJoinWorkerThread;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import java.util.stream.IntStream;
import org.apache.tomcat.util.threads.TaskQueue;
import org.eclipse.jetty.util.thread.QueuedThreadPool;

/** What goes wrong with executors. Each argument is KIND:SCENE, and its workers are "KIND SCENE-N". */
public class Workers {
    static final int QUEUED = 7, LONG = 3_600_000;
    static final List<Object> KEPT = new ArrayList<>();
    static final Runnable SHORT_TASK = Stage.unchecked(() -> Thread.sleep(100));

    final String kind, name;
    int size = 2;

    Workers(String kind, String scene) {
        this.kind = kind;
        name = kind + " " + scene;
    }

    Executor open() throws Exception {
        Executor executor = (Executor) Workers.class.getDeclaredMethod(kind).invoke(this);
        KEPT.add(executor);
        return executor;
    }

    Executor fixed() {
        return Executors.newFixedThreadPool(size, Crew.factory(name));
    }

    Executor guava() {
        return MoreExecutors.listeningDecorator((ExecutorService) fixed());
    }

    /** Its timer is not due, and so is no queued task. */
    Executor scheduled() {
        ScheduledExecutorService executor = Executors.newScheduledThreadPool(size, Crew.factory(name));
        executor.schedule(() -> {}, 1, TimeUnit.DAYS);
        return executor;
    }

    Executor forkJoin() {
        return new ForkJoinPool(size, pool -> {
            ForkJoinWorkerThread thread = ForkJoinPool.defaultForkJoinWorkerThreadFactory.newThread(pool);
            thread.setName(name + "-" + pool.getPoolSize());
            return thread;
        }, null, false);
    }

    /** Tomcat's libraries need JDK 11, so they are kept in a class that is loaded only when it is used. */
    static final class OfTomcat {
        static Executor open(String name, int size) {
            TaskQueue queue = new TaskQueue();
            org.apache.tomcat.util.threads.ThreadPoolExecutor executor =
                new org.apache.tomcat.util.threads.ThreadPoolExecutor(
                    size, size, 1, TimeUnit.MINUTES, queue, Crew.factory(name));
            queue.setParent(executor);
            return executor;
        }
    }

    Executor tomcat() {
        return OfTomcat.open(name, size);
    }

    Executor jetty() throws Exception {
        QueuedThreadPool pool = new QueuedThreadPool(size, size);
        pool.setName(name);
        pool.setReservedThreads(0);
        pool.start();
        return pool;
    }

    Executor loop() {
        size = 1;
        return new DefaultEventLoop(Crew.factory(name));
    }

    Executor nio() {
        size = 1;
        return new NioEventLoopGroup(1, Crew.factory(name)).next();
    }

    void occupy(Executor executor, Stage.Action action) throws InterruptedException {
        CountDownLatch allBusy = new CountDownLatch(size);
        for (int i = 0; i < size; i++) {
            executor.execute(Stage.unchecked(() -> {
                Stage.meet(allBusy);
                action.run();
            }));
        }
        allBusy.await();
    }

    /** The workers sleep at two places, with tasks behind them. */
    void stuck() throws Exception {
        Executor executor = open();
        occupy(executor, () -> {
            if (Thread.currentThread().getName().endsWith("1")) Thread.sleep(LONG);
            Thread.sleep(LONG);
        });
        for (int i = 0; i < QUEUED; i++) executor.execute(() -> {});
    }

    /** https://github.com/aws/aws-sdk-java-v2/issues/432 */
    void starved() throws Exception {
        Executor executor = open();
        occupy(executor, () -> {
            FutureTask<Integer> inner = new FutureTask<>(() -> 1);
            executor.execute(inner);
            inner.get();
        });
    }

    /** The threads that wait for queued tasks are behind workers that wait for a sleeper's lock. */
    void awaited() throws Exception {
        Executor executor = open();
        Lock lock = new ReentrantLock();
        Stage.start(name + " sleeper", Thread.State.TIMED_WAITING, () -> {
            lock.lock();
            Thread.sleep(LONG);
        });
        occupy(executor, lock::lock);
        Crew.start(
            name + " chained", 1, () -> CompletableFuture.supplyAsync(() -> 1, executor).thenRun(() -> {}).get());
        Crew.start(name + " submitted", 1, () -> submit(executor, () -> 1).get());
    }

    static <T> Future<T> submit(Executor executor, Callable<T> task) {
        if (executor instanceof ExecutorService) return ((ExecutorService) executor).submit(task);
        FutureTask<T> future = new FutureTask<>(task);
        executor.execute(future);
        return future;
    }

    interface Start {
        Future<?> start(Runnable work) throws Exception;
    }

    /** A thread holds a lock and waits for a running task, which needs that lock. */
    void waitInLock(Start how) {
        Lock lock = new ReentrantLock();
        CountDownLatch running = new CountDownLatch(1);
        Crew.start(name + " caller", 1, () -> {
            lock.lock();
            Future<?> result = how.start(() -> {
                running.countDown();
                lock.lock();
            });
            running.await();
            result.get();
        });
    }

    void submitted() throws Exception {
        Executor executor = open();
        waitInLock(work -> submit(executor, Executors.callable(work)));
    }

    void supplied() throws Exception {
        Executor executor = open();
        waitInLock(work -> CompletableFuture.allOf(CompletableFuture.runAsync(work, executor).thenRun(() -> {})));
    }

    /** A stage waits for one that follows it. */
    void staged() throws Exception {
        Executor executor = open();
        CompletableFuture<Integer> first = new CompletableFuture<>();
        CompletableFuture<CompletableFuture<Integer>> last = new CompletableFuture<>();
        last.complete(first.thenApplyAsync(one -> last.join().join(), executor).thenApply(one -> one + 1));
        first.complete(1);
    }

    /** A part of a parallel stream is run by another worker than the one that waits for the whole. */
    void streamed() throws Exception {
        Lock lock = new ReentrantLock();
        CountDownLatch both = new CountDownLatch(2);
        open().execute(() -> {
            lock.lock();
            IntStream.range(0, 2).parallel().forEach(part
                -> Stage
                       .unchecked(() -> {
                           Stage.meet(both);
                           lock.lock();
                       })
                       .run());
        });
    }

    void crossed() throws Exception {
        EventLoop first = (EventLoop) open(), second = (EventLoop) new Workers(kind, "other").open();
        CountDownLatch both = new CountDownLatch(2);
        first.submit(() -> {
            Stage.meet(both);
            return second.submit(() -> 1).awaitUninterruptibly();
        });
        second.submit(() -> {
            Stage.meet(both);
            return first.submit(() -> 2).awaitUninterruptibly();
        });
    }

    static final class Sleeper extends ChannelInboundHandlerAdapter {
        final int millis;

        Sleeper(int millis) {
            this.millis = millis;
        }

        @Override
        public void channelRead(ChannelHandlerContext context, Object message) throws InterruptedException {
            ReferenceCountUtil.release(message);
            Thread.sleep(millis);
        }
    }

    Socket serve(int millis) throws Exception {
        EventLoop loop = (EventLoop) open();
        CountDownLatch registered = new CountDownLatch(3);
        InetSocketAddress address = (InetSocketAddress) new ServerBootstrap()
                                        .group(new NioEventLoopGroup(1, Crew.factory(name + " boss")), loop)
                                        .channel(NioServerSocketChannel.class)
                                        .childHandler(new ChannelInitializer<Channel>() {
                                            protected void initChannel(Channel channel) {
                                                channel.pipeline().addLast(new Sleeper(millis));
                                                registered.countDown();
                                            }
                                        })
                                        .bind(InetAddress.getLoopbackAddress(), 0)
                                        .sync()
                                        .channel()
                                        .localAddress();
        for (int i = 0; i < 3; i++) KEPT.add(new Socket(address.getAddress(), address.getPort()));
        registered.await();
        loop.submit(() -> {}).sync();
        return (Socket) KEPT.get(KEPT.size() - 1);
    }

    /** A handler blocks, and no task is queued: https://github.com/netty/netty/issues/7498 */
    void handler() throws Exception {
        serve(LONG).getOutputStream().write('?');
    }

    /** Healthy: the handler is nearly always asleep, but each time for another message. */
    void handling() throws Exception {
        Socket client = serve(40);
        Crew.start(name + " client", 1, () -> {
            while (true) {
                client.getOutputStream().write('?');
                Thread.sleep(20);
            }
        });
    }

    Executor withLongQueue() throws Exception {
        Executor executor = open();
        for (int i = 0; i < 5000; i++) executor.execute(SHORT_TASK);
        return executor;
    }

    /** Healthy: a batch job works its queue off. */
    void draining() throws Exception {
        withLongQueue();
    }

    void overloaded() throws Exception {
        Executor executor = withLongQueue();
        Crew.start(name + " client", 1, () -> {
            for (;; Thread.sleep(20)) executor.execute(SHORT_TASK);
        });
    }

    /** Healthy: the queue is never empty. */
    void turning() throws Exception {
        Executor executor = open();
        Crew.start(name + " client", 6, () -> {
            while (true) CompletableFuture.runAsync(SHORT_TASK, executor).get();
        });
    }

    /** Healthy: the workers never return, and nothing else is asked of them. */
    void consuming() throws Exception {
        BlockingQueue<Object> messages = new LinkedBlockingQueue<>();
        KEPT.add(messages);
        occupy(open(), () -> {
            while (true) messages.take();
        });
    }

    interface Loading {
        Object get(Integer key, Callable<Object> loader) throws Exception;
    }

    /** Two loaders that each ask for the other's key: https://github.com/ben-manes/caffeine/issues/69 */
    void crossLoads(Loading cache) {
        CountDownLatch both = new CountDownLatch(2);
        for (int key = 1; key <= 2; key++) {
            int own = key;
            Crew.start(name + " key " + key, 1, () -> cache.get(own, () -> {
                Stage.meet(both);
                return cache.get(3 - own, () -> "never");
            }));
        }
    }

    static Object call(Callable<Object> loader) {
        try {
            return loader.call();
        } catch (Exception e) {
            throw new IllegalStateException(e);
        }
    }

    void loaders() {
        if (kind.equals("guava")) {
            Cache<Integer, Object> cache = CacheBuilder.newBuilder().build();
            crossLoads(cache::get);
        } else if (kind.equals("caffeine")) {
            com.github.benmanes.caffeine.cache.Cache<Integer, Object> cache = Caffeine.newBuilder().build();
            crossLoads((key, loader) -> cache.get(key, same -> call(loader)));
        } else if (kind.equals("async")) {
            AsyncLoadingCache<Integer, Object> cache = Caffeine.newBuilder().executor(fixed()).buildAsync(key -> key);
            crossLoads((key, loader) -> cache.get(key, same -> call(loader)).get());
        } else {
            Map<Integer, Object> map = new ConcurrentHashMap<>();
            crossLoads((key, loader) -> map.computeIfAbsent(key, same -> call(loader)));
        }
    }

    public static void main(String[] args) throws Exception {
        Crew.haltOnFailure();
        for (String argument : args) {
            String[] parts = argument.split(":");
            Workers.class.getDeclaredMethod(parts[1]).invoke(new Workers(parts[0], parts[1]));
        }
        Stage.serve();
    }
}
