import io.netty.bootstrap.ServerBootstrap;
import io.netty.buffer.ByteBuf;
import io.netty.channel.Channel;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInitializer;
import io.netty.channel.SimpleChannelInboundHandler;
import io.netty.channel.nio.NioEventLoopGroup;
import io.netty.channel.socket.nio.NioServerSocketChannel;
import io.netty.util.concurrent.DefaultEventExecutorGroup;
import io.netty.util.concurrent.EventExecutorGroup;
import jakarta.servlet.http.HttpServlet;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.CountDownLatch;
import org.apache.catalina.connector.Connector;
import org.apache.catalina.startup.Tomcat;
import org.eclipse.jetty.server.Request;
import org.eclipse.jetty.server.Server;
import org.eclipse.jetty.server.ServerConnector;
import org.eclipse.jetty.server.handler.AbstractHandler;
import org.eclipse.jetty.util.thread.QueuedThreadPool;

/** Tomcat, Jetty and Netty with more clients than threads. The arguments are the server and a scene of `main`. */
@SuppressWarnings("try")
public final class Servers {
    static final int THREADS = 6, REQUESTS = 10;
    static final List<Socket> CLIENTS = new ArrayList<>();
    static final Map<String, Integer> PRICES = new TreeMap<>();

    static final class Orders extends HttpServlet {
        private static final long serialVersionUID = 1;
        private final transient Stage.Action work;

        Orders(Stage.Action work) {
            this.work = work;
        }

        @Override
        protected void doGet(HttpServletRequest request, HttpServletResponse response) {
            Stage.unchecked(work).run();
        }
    }

    static int tomcat(Stage.Action work) throws Exception {
        Connector connector = new Connector();
        connector.setPort(0);
        connector.setProperty("address", "127.0.0.1");
        connector.setProperty("minSpareThreads", "1");
        connector.setProperty("maxThreads", String.valueOf(THREADS));
        connector.setProperty("maxConnections", System.getProperty("maxConnections", "8192"));
        connector.setProperty("maxKeepAliveRequests", "-1");
        connector.setProperty("keepAliveTimeout", "-1");
        connector.setProperty("useVirtualThreads", System.getProperty("virtual", "false"));
        Tomcat tomcat = new Tomcat();
        tomcat.setSilent(true);
        tomcat.setBaseDir("tomcat");
        tomcat.setConnector(connector);
        Tomcat.addServlet(tomcat.addContext("", null), "orders", new Orders(work)).addMapping("/");
        tomcat.start();
        return connector.getLocalPort();
    }

    static int jetty(Stage.Action work) throws Exception {
        QueuedThreadPool threads = new QueuedThreadPool(THREADS + 2, 2);
        threads.setName("web");
        Server server = new Server(threads);
        ServerConnector connector = new ServerConnector(server, 1, 1);
        connector.setHost("127.0.0.1");
        connector.setIdleTimeout(0);
        server.addConnector(connector);
        server.setHandler(new AbstractHandler() {
            public void handle(String target, Request base, javax.servlet.http.HttpServletRequest request,
                javax.servlet.http.HttpServletResponse response) {
                Stage.unchecked(work).run();
                base.setHandled(true);
            }
        });
        server.start();
        return connector.getLocalPort();
    }

    static int netty(Stage.Action work) throws Exception {
        EventExecutorGroup handlers = new DefaultEventExecutorGroup(THREADS);
        ServerBootstrap server = new ServerBootstrap().group(new NioEventLoopGroup(2));
        server.channel(NioServerSocketChannel.class).childHandler(new ChannelInitializer<Channel>() {
            protected void initChannel(Channel channel) {
                channel.pipeline().addLast(handlers, new SimpleChannelInboundHandler<ByteBuf>() {
                    protected void channelRead0(ChannelHandlerContext context, ByteBuf request) {
                        Stage.unchecked(work).run();
                        context.writeAndFlush(request.retain());
                    }
                });
            }
        });
        Channel listener = server.bind(InetAddress.getLoopbackAddress(), 0).sync().channel();
        return ((InetSocketAddress) listener.localAddress()).getPort();
    }

    static void send(Socket client) throws IOException {
        client.getOutputStream().write("GET / HTTP/1.1\r\nHost: shop\r\n\r\n".getBytes(StandardCharsets.US_ASCII));
    }

    /** What burning threads and queues at a lock are made of, in healthy amounts. */
    static void price() {
        for (int i = 0; i < 200; i++) {
            String item = ("item " + i).replaceAll("\\s+", "-");
            synchronized (PRICES) {
                PRICES.merge(item, 1, Integer::sum);
            }
        }
    }

    /** Clients of an "idle" server ask once and keep their connections. Those of a "loaded" one ask on and on. */
    public static void main(String[] args) throws Exception {
        String server = args[0], scene = args[1];
        Lenders.Lender pool = server.equals("tomcat") ? Lenders.tomcatJdbc("orders-db", Loans.PATIENT)
                                                      : Lenders.hikari("orders-db", Loans.PATIENT);
        CountDownLatch allHoldOne = new CountDownLatch(Lenders.SIZE);
        Stage.Action work = () -> {
            try (AutoCloseable outer = pool.lend()) {
                if (scene.equals("nested")) {
                    Stage.meet(allHoldOne);
                    pool.lend().close();
                } else {
                    price();
                    Thread.sleep(100);
                }
            }
        };
        int port = server.equals("tomcat") ? tomcat(work) : server.equals("jetty") ? jetty(work) : netty(work);
        for (int i = 0; i < REQUESTS; i++) {
            Socket client = new Socket(InetAddress.getLoopbackAddress(), port);
            CLIENTS.add(client);
            send(client);
            if (scene.equals("nested")) continue;
            byte[] answer = new byte[1000];
            if (client.getInputStream().read(answer) < 0) throw new IOException("no answer");
            if (scene.equals("idle")) continue;
            Stage.start("client", () -> {
                do {
                    send(client);
                } while (client.getInputStream().read(answer) > 0);
                throw new IOException("the server has hung up");
            });
        }
        Stage.serve();
    }
}
