import ch.qos.logback.classic.AsyncAppender;
import ch.qos.logback.classic.spi.ILoggingEvent;
import ch.qos.logback.core.UnsynchronizedAppenderBase;
import com.mchange.v2.c3p0.ComboPooledDataSource;
import com.sun.net.httpserver.HttpServer;
import io.netty.bootstrap.ServerBootstrap;
import io.netty.buffer.Unpooled;
import io.netty.channel.Channel;
import io.netty.channel.ChannelInitializer;
import io.netty.channel.nio.NioEventLoopGroup;
import io.netty.channel.socket.nio.NioServerSocketChannel;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.sql.Connection;
import java.sql.DriverManager;
import java.util.Map;
import java.util.Properties;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Phaser;
import java.util.concurrent.Semaphore;
import okhttp3.Call;
import okhttp3.Callback;
import okhttp3.OkHttpClient;
import okhttp3.Request;
import okhttp3.Response;
import org.apache.logging.log4j.LogManager;
import org.apache.logging.log4j.core.LogEvent;
import org.apache.logging.log4j.core.Logger;
import org.apache.logging.log4j.core.appender.AbstractAppender;
import org.quartz.Job;
import org.quartz.JobBuilder;
import org.quartz.JobExecutionContext;
import org.quartz.Scheduler;
import org.quartz.TriggerBuilder;
import org.quartz.impl.StdSchedulerFactory;

/** Outages of whole services, and their healthy twins. The argument names one of the methods. */
@SuppressWarnings("try")
public final class Incidents {
    static final InetAddress LOOPBACK = InetAddress.getLoopbackAddress();
    static final Object TENANTS = new Object();
    static ServerSocket listener;

    static void connect(int port, boolean asks) throws IOException {
        for (int i = 0; i < Servers.REQUESTS; i++) {
            Socket client = new Socket(LOOPBACK, port);
            Servers.CLIENTS.add(client);
            if (asks) Servers.send(client);
        }
    }

    static Stage.Action asyncLog4j(Stage.Action sink) {
        System.setProperty("log4j2.contextSelector", "org.apache.logging.log4j.core.async.AsyncLoggerContextSelector");
        System.setProperty("log4j2.asyncLoggerRingBufferSize", "128");
        Logger log = (Logger) LogManager.getLogger("shop");
        AbstractAppender appender = new AbstractAppender("sink", null, null, true, null) {
            public void append(LogEvent event) {
                Stage.unchecked(sink).run();
            }
        };
        appender.start();
        log.addAppender(appender);
        log.setAdditive(false);
        return () -> {
            while (true) log.error("an order was placed");
        };
    }

    static void log4jSilentSink() throws Exception {
        listener = new ServerSocket(0, 1, LOOPBACK);
        Socket sink = new Socket(LOOPBACK, listener.getLocalPort());
        connect(Servers.tomcat(asyncLog4j(() -> sink.getOutputStream().write(new byte[1 << 20]))), true);
    }

    static void log4jUnderLock() {
        Stage.Action logging = asyncLog4j(() -> {
            synchronized (TENANTS) {
                TENANTS.hashCode();
    }
});
        Crew.start("importer", 1, () -> {
            synchronized (TENANTS) {
                logging.run();
        }
        });
        }

        /** One batch lasts longer than `why` watches. */
        static void log4jSlowSink() {
            Crew.start("importer", 2, asyncLog4j(() -> Thread.sleep(50)));
        }

        /** After github.com/qos-ch/logback/pull/401. */
        static void logbackWorkerDies() throws Exception {
            ch.qos.logback.classic.LoggerContext context = new ch.qos.logback.classic.LoggerContext();
            UnsynchronizedAppenderBase<ILoggingEvent> broken = new UnsynchronizedAppenderBase<ILoggingEvent>() {
                protected void append(ILoggingEvent event) {
                    throw new NoClassDefFoundError("Encoder");
                }
            };
            broken.start();
            AsyncAppender queue = new AsyncAppender();
            queue.setContext(context);
            queue.setName("ASYNC");
            queue.addAppender(broken);
            queue.start();
            ch.qos.logback.classic.Logger log = context.getLogger("shop");
            log.addAppender(queue);
            connect(Servers.jetty(() -> {
                while (true) log.error("an order was placed");
            }),
                true);
        }

        static Stage.Action callsItself(CompletableFuture<Integer> port) {
            CountDownLatch allAreBusy = new CountDownLatch(Servers.THREADS);
            return () -> {
                Stage.meet(allAreBusy);
                try (Socket inner = new Socket(LOOPBACK, port.get())) {
                    Servers.send(inner);
                    inner.getInputStream().read();
                }
            };
        }

        static void tomcatCallsItself() throws Exception {
            CompletableFuture<Integer> port = new CompletableFuture<>();
            port.complete(Servers.tomcat(callsItself(port)));
            connect(port.get(), true);
        }

        static void tomcatAtItsLimit() throws Exception {
            System.setProperty("maxConnections", "4");
            connect(Servers.tomcat(() -> {}), true);
        }

        static void acceptorEnded() throws Exception {
            listener = new ServerSocket(0, 50, LOOPBACK);
            connect(listener.getLocalPort(), false);
        }

        static void busyAcceptor() throws Exception {
            listener = new ServerSocket(0, 50, LOOPBACK);
            connect(listener.getLocalPort(), false);
            Crew.start("server", 1, () -> {
                while (true) {
                    try (Socket client = listener.accept()) {
                        Thread.sleep(200);
                    }
                    new Socket(LOOPBACK, listener.getLocalPort()).close();
                }
            });
        }

        static void enqueue(OkHttpClient client, int port, Stage.Action then) {
            client.newCall(new Request.Builder().url("http://127.0.0.1:" + port).build()).enqueue(new Callback() {
                public void onFailure(Call call, IOException failure) {
                    Stage.unchecked(then).run();
                }

                public void onResponse(Call call, Response response) {
                    response.close();
                    Stage.unchecked(then).run();
                }
            });
        }

        static void okHttpNested() throws Exception {
            OkHttpClient client = new OkHttpClient();
            int port = Servers.jetty(() -> {}), slots = client.dispatcher().getMaxRequestsPerHost();
            CountDownLatch allAreBusy = new CountDownLatch(slots);
            for (int i = 0; i < slots; i++) {
                enqueue(client, port, () -> {
                    Stage.meet(allAreBusy);
                    CountDownLatch refreshed = new CountDownLatch(1);
                    enqueue(client, port, refreshed::countDown);
                    refreshed.await();
                });
            }
        }

        static void okHttpBusy() throws Exception {
            OkHttpClient client = new OkHttpClient();
            int port = Servers.jetty(() -> Thread.sleep(200));
            for (int i = 0; i < 3000; i++) enqueue(client, port, () -> {});
        }

        static ComboPooledDataSource c3p0() {
            ComboPooledDataSource pool = new ComboPooledDataSource();
            pool.setJdbcUrl("jdbc:h2:mem:orders");
            pool.setMaxPoolSize(3);
            return pool;
        }

        static void c3p0Leak() throws Exception {
            ComboPooledDataSource pool = c3p0();
            connect(Servers.tomcat(() -> pool.getConnection()), true);
        }

        static void c3p0Busy() {
            ComboPooledDataSource pool = c3p0();
            Crew.start("borrower", 8, () -> {
                while (true) {
                    try (Connection connection = pool.getConnection()) {
                        Thread.sleep(100);
                    }
                }
            });
        }

        static void partiesInQueue() {
            Phaser phaser = new Phaser(6);
            ExecutorService pool = Executors.newFixedThreadPool(4, Crew.factory("solver"));
            for (int i = 0; i < 6; i++) pool.submit(() -> phaser.arriveAndAwaitAdvance());
        }

        /** As two of RxJava's computation threads do in blockingGet(). */
        static void crossedWorkers() {
            ExecutorService[] loops = {Executors.newScheduledThreadPool(1, Crew.factory("left")),
                Executors.newScheduledThreadPool(1, Crew.factory("right"))};
            CountDownLatch bothAreBusy = new CountDownLatch(2);
            for (int i = 0; i < 2; i++) {
                ExecutorService other = loops[1 - i];
                loops[i].execute(Stage.unchecked(() -> {
                    Stage.meet(bothAreBusy);
                    CountDownLatch done = new CountDownLatch(1);
                    other.execute(done::countDown);
                    done.await();
                }));
            }
        }

        static void dispatcherStuck() throws Exception {
            CountDownLatch isStuck = new CountDownLatch(1);
            HttpServer server = HttpServer.create(new InetSocketAddress(LOOPBACK, 0), 50);
            server.createContext("/",
                exchange
                -> Stage
                       .unchecked(() -> {
                           isStuck.countDown();
                           Thread.sleep(3_600_000);
                       })
                       .run());
            server.start();
            connect(server.getAddress().getPort(), true);
            isStuck.await();
            connect(server.getAddress().getPort(), true);
        }

        static void nettyUnread() throws Exception {
            ServerBootstrap server = new ServerBootstrap().group(new NioEventLoopGroup(1));
            server.channel(NioServerSocketChannel.class).childHandler(new ChannelInitializer<Channel>() {
                protected void initChannel(Channel channel) {
                    Crew.start("pusher", 1, () -> {
                        while (true) channel.writeAndFlush(Unpooled.wrappedBuffer(new byte[1 << 16])).sync();
                    });
                }
            });
            connect(((InetSocketAddress) server.bind(LOOPBACK, 0).sync().channel().localAddress()).getPort(), false);
        }

        public static final class Export implements Job {
            static volatile long millis;

            public void execute(JobExecutionContext context) {
                Stage.unchecked(() -> Thread.sleep(millis)).run();
            }
        }

        static void schedule(int jobs, long millis) throws Exception {
            Export.millis = millis;
            Properties settings = new Properties();
            settings.put("org.quartz.threadPool.threadCount", "2");
            Scheduler scheduler = new StdSchedulerFactory(settings).getScheduler();
            for (int i = 0; i < jobs; i++)
                scheduler.scheduleJob(JobBuilder.newJob(Export.class).build(), TriggerBuilder.newTrigger().build());
            scheduler.start();
        }

        static void quartzStuck() throws Exception {
            schedule(5, 3_600_000);
        }

        static void quartzBusy() throws Exception {
            schedule(1000, 200);
        }

        static void quartzLongJobs() throws Exception {
            schedule(2, 3_600_000);
        }

        static void retriesWithPermits() {
            Semaphore permits = new Semaphore(2);
            Crew.start("caller", 10, () -> {
                permits.acquire();
                try {
                    while (listener == null) Thread.sleep(200);
                } finally {
                    permits.release();
                }
            });
        }

        static void pinnedOnSocket() throws Exception {
            System.setProperty("jdk.virtualThreadScheduler.parallelism", "2");
            listener = new ServerSocket(0, 1, LOOPBACK);
            Socket sink = new Socket(LOOPBACK, listener.getLocalPort());
        Crew.start("writer", 6, () -> {
            synchronized (TENANTS) {
                while (true) sink.getOutputStream().write(new byte[1 << 16]);
        }
        });
        }

        /** The two keys have one hash. */
        static void nestedCompute() {
            Map<String, String> map = new ConcurrentHashMap<>();
            Crew.start(
                "loader", 1, () -> map.computeIfAbsent("Aa", outer -> map.computeIfAbsent("BB", inner -> inner)));
        }

        static void lockRow(Stage.Action first, Stage.Action then) throws Exception {
            try (Connection connection = DriverManager.getConnection(System.getProperty("database"))) {
                connection.setAutoCommit(false);
                first.run();
                connection.createStatement().execute("select pg_advisory_xact_lock(1)");
                then.run();
                connection.commit();
            }
        }

        static void throughPostgres() {
            CountDownLatch hasRow = new CountDownLatch(1), hasMonitor = new CountDownLatch(1);
            Crew.start("buyer", 1, () -> lockRow(() -> {}, () -> {
                hasRow.countDown();
                hasMonitor.await();
                synchronized (TENANTS) {
                    TENANTS.hashCode();
                }
            }));
        Crew.start("reloader", 1, () -> {
            synchronized (TENANTS) {
                hasMonitor.countDown();
                lockRow(hasRow::await, () -> {});
        }
        });
        }

        public static void main(String[] args) throws Exception {
            Incidents.class.getDeclaredMethod(args[0]).invoke(null);
            Stage.serve();
        }
        }
