import com.google.common.util.concurrent.RateLimiter;
import io.netty.bootstrap.ServerBootstrap;
import io.netty.buffer.ByteBuf;
import io.netty.channel.Channel;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInitializer;
import io.netty.channel.ChannelOption;
import io.netty.channel.SimpleChannelInboundHandler;
import io.netty.channel.nio.NioEventLoopGroup;
import io.netty.channel.socket.nio.NioServerSocketChannel;
import io.netty.handler.codec.http.HttpServerCodec;
import jakarta.servlet.http.HttpServlet;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.Map;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import org.apache.catalina.Wrapper;
import org.apache.catalina.startup.Tomcat;
import org.eclipse.jetty.server.Request;
import org.eclipse.jetty.server.Server;
import org.eclipse.jetty.server.handler.AbstractHandler;
import org.quartz.impl.DirectSchedulerFactory;

/** Services that answer nobody though they have idle threads, and their healthy twins. The argument names a method. */
public final class Unserved {
    static final InetAddress LOOPBACK = InetAddress.getLoopbackAddress();
    static volatile boolean isReady;
    static Future<?> refill;

    /** They are fewer than the server's threads, so that nothing queues. */
    static void ask(int port) throws IOException {
        for (int i = 0; i < 4; i++) {
            Socket client = new Socket(LOOPBACK, port);
            Servers.CLIENTS.add(client);
            Servers.send(client);
        }
    }

    static void awaitReadiness() throws InterruptedException {
        while (!isReady) Thread.sleep(20);
    }

    static void suspendInTomcat(long timeout) throws Exception {
        Tomcat tomcat = new Tomcat();
        tomcat.setSilent(true);
        tomcat.setPort(0);
        tomcat.getConnector().setProperty("address", "127.0.0.1");
        Wrapper servlet = Tomcat.addServlet(tomcat.addContext("", null), "orders", new HttpServlet() {
            protected void doGet(HttpServletRequest request, HttpServletResponse response) {
                request.startAsync().setTimeout(timeout);
            }
        });
        servlet.setAsyncSupported(true);
        servlet.addMapping("/");
        tomcat.start();
        ask(tomcat.getConnector().getLocalPort());
    }

    /** After github.com/eclipse-ee4j/jersey/issues/1498. */
    static void tomcatNeverCompletes() throws Exception {
        suspendInTomcat(0);
    }

    static void tomcatTimesOut() throws Exception {
        suspendInTomcat(600_000);
    }

    static void jettyNeverCompletes() throws Exception {
        Server server = new Server(new InetSocketAddress(LOOPBACK, 0));
        server.setHandler(new AbstractHandler() {
            public void handle(String target, Request base, javax.servlet.http.HttpServletRequest request,
                javax.servlet.http.HttpServletResponse response) {
                request.startAsync().setTimeout(0);
            }
        });
        server.start();
        ask(server.getURI().getPort());
    }

    static void netty(boolean reads, boolean isHttp, Stage.Action work) throws Exception {
        ServerBootstrap server = new ServerBootstrap().group(new NioEventLoopGroup(1), new NioEventLoopGroup(1));
        server.childOption(ChannelOption.AUTO_READ, reads);
        server.channel(NioServerSocketChannel.class).childHandler(new ChannelInitializer<Channel>() {
            protected void initChannel(Channel channel) {
                if (isHttp) channel.pipeline().addLast(new HttpServerCodec());
                channel.pipeline().addLast(new SimpleChannelInboundHandler<ByteBuf>() {
                    protected void channelRead0(ChannelHandlerContext context, ByteBuf message) throws Exception {
                        work.run();
                    }
                });
            }
        });
        ask(((InetSocketAddress) server.bind(LOOPBACK, 0).sync().channel().localAddress()).getPort());
    }

    /** After github.com/netty/netty/issues/11506. */
    static void nettyStopsReading() throws Exception {
        netty(false, false, () -> {});
    }

    static void nettyDropsRequests() throws Exception {
        netty(true, true, () -> {});
    }

    static void nettyPolls() throws Exception {
        netty(true, false, Unserved::awaitReadiness);
    }

    static void oneWayMessages() throws Exception {
        netty(true, false, () -> {});
    }

    /** After github.com/jetty/jetty.project/issues/6495, where connections were accepted and never read. */
    static void readerDies() throws Exception {
        ServerSocket listener = new ServerSocket(0, 10, LOOPBACK);
        new Thread(() -> Integer.parseInt("many"), "reader").start();
        ask(listener.getLocalPort());
        for (int i = 0; i < 4; i++) Servers.CLIENTS.add(listener.accept());
    }

    static final Map<Integer, CompletableFuture<String>> PENDING = new ConcurrentHashMap<>();

    static void callsPend() {
        for (int i = 0; i < 3; i++) {
            int id = i;
            PENDING.put(id, new CompletableFuture<>());
            new Thread(() -> PENDING.get(id).join(), "caller-" + id).start();
        }
    }

    static void dispatcherDies() throws Exception {
        Thread dispatcher = new Thread(() -> PENDING.get(Integer.parseInt("many")).complete("done"), "dispatcher");
        dispatcher.start();
        dispatcher.join();
        callsPend();
    }

    static void tomcatPolls() throws Exception {
        ask(Servers.tomcat(Unserved::awaitReadiness));
    }

    static void jettyPolls() throws Exception {
        ask(Servers.jetty(Unserved::awaitReadiness));
    }

    static void requestsYield() throws Exception {
        ask(Servers.tomcat(() -> {
            while (!isReady) Thread.yield();
        }));
    }

    static void limiterInDebt() throws Exception {
        RateLimiter limiter = RateLimiter.create(1);
        limiter.acquire(100_000);
        ask(Servers.tomcat(limiter::acquire));
    }

    static void keptAlive() throws Exception {
        ask(Servers.tomcat(() -> {}));
    }

    static void longExports() throws Exception {
        ask(Servers.tomcat(() -> {
            for (int row = 0; row < 1_000_000; row++) Thread.sleep(20);
        }));
    }

    /** After github.com/danielgmyers/flux-swf-client/issues/136. */
    static void refillDies() throws Exception {
        Semaphore tokens = new Semaphore(0);
        refill = Executors.newScheduledThreadPool(1).scheduleAtFixedRate(
            () -> tokens.release(Integer.parseInt("many")), 0, 1, TimeUnit.SECONDS);
        ask(Servers.tomcat(tokens::acquire));
    }

    static final class Client {
        final BlockingQueue<Runnable> events = new LinkedBlockingQueue<>();

        void dispatch() throws InterruptedException {
            while (true) events.take().run();
        }

        String read() {
            CompletableFuture<String> answer = new CompletableFuture<>();
            events.add(() -> answer.complete("value"));
            return answer.join();
        }
    }

    /** After github.com/apache/pulsar/pull/3591. */
    static void callbackAsks() throws Exception {
        Client client = new Client();
        client.events.add(client::read);
        Crew.start("events", 1, client::dispatch);
        ask(Servers.tomcat(client::read));
    }

    static void mainDies() throws Exception {
        DirectSchedulerFactory.getInstance().createVolatileScheduler(2);
        DirectSchedulerFactory.getInstance().getScheduler().start();
        System.out.println("READY");
        throw new IllegalStateException("no database is set");
    }

    public static void main(String[] args) throws Exception {
        Unserved.class.getDeclaredMethod(args[0]).invoke(null);
        Stage.serve();
    }
}
