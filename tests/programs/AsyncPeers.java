import io.netty.bootstrap.Bootstrap;
import io.netty.buffer.Unpooled;
import io.netty.channel.Channel;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.nio.NioEventLoopGroup;
import io.netty.channel.socket.nio.NioSocketChannel;
import jakarta.servlet.http.HttpServlet;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.io.OutputStream;
import java.net.Socket;
import java.net.StandardProtocolFamily;
import java.net.URI;
import java.net.UnixDomainSocketAddress;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse.BodyHandlers;
import java.nio.ByteBuffer;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Semaphore;
import org.apache.catalina.startup.Tomcat;

/** Scenes as in Silences and QuietPeers that need JDK 17: clients that wait on a future, Unix sockets, and Tomcat. */
public class AsyncPeers {
    static final HttpClient CLIENT = HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

    static HttpRequest.Builder request(int port) {
        return HttpRequest.newBuilder(URI.create("http://127.0.0.1:" + port + "/"));
    }

    static void send() throws Exception {
        int port = Peers.listen("send", 50, Peers.HERE);
        for (int i = 0; i < 3; i++)
            Peers.start("send", () -> CLIENT.send(request(port).build(), BodyHandlers.ofString()));
    }

    static void sendAsync() throws Exception {
        HttpRequest request =
            request(Peers.listen("sendAsync", 50, Peers.HERE)).timeout(Duration.ofMinutes(10)).build();
        Peers.start(
            "sendAsync", () -> CLIENT.sendAsync(request, BodyHandlers.ofString()).thenApply(Object::toString).join());
    }

    static void callThroughBulkhead(String scene, int port) {
        Semaphore bulkhead = new Semaphore(2);
        for (int i = 0; i < 6; i++)
            Peers.start(scene, () -> {
                while (true) {
                    bulkhead.acquire();
                    CLIENT.sendAsync(request(port).build(), BodyHandlers.ofString())
                        .whenComplete((response, failure) -> bulkhead.release());
                }
            });
    }

    static void bulkhead() throws Exception {
        callThroughBulkhead("bulkhead", Peers.serve("bulkhead", link -> Peers.drain(link.getInputStream())));
    }

    static void slowBulkhead() throws Exception {
        callThroughBulkhead("slowBulkhead", Peers.serve("slowBulkhead", link -> {
            Peers.skipHeaders(Peers.lines(link.getInputStream()));
            Thread.sleep(2000);
            Peers.send(link, "HTTP/1.1 200 OK\r\nConnection: close\r\nContent-Length: 2\r\n\r\nok");
        }));
    }

    static void bulkheadOfTasks() throws Exception {
        int port = Peers.listen("bulkheadOfTasks", 50, Peers.HERE);
        Semaphore bulkhead = new Semaphore(2);
        Runnable call = Stage.unchecked(() -> Silences.open(port).getInputStream().read());
        for (int i = 0; i < 8; i++)
            Peers.start("bulkheadOfTasks", () -> {
                bulkhead.acquire();
                CompletableFuture.runAsync(call, task -> Peers.start("call", task::run))
                    .whenComplete((result, failure) -> bulkhead.release());
            });
    }

    static Channel connectNetty(int port, CompletableFuture<Object> answer) throws Exception {
        Channel channel = new Bootstrap()
                              .group(new NioEventLoopGroup(1))
                              .channel(NioSocketChannel.class)
                              .handler(new ChannelInboundHandlerAdapter() {
                                  @Override
                                  public void channelRead(ChannelHandlerContext context, Object message) {
                                      answer.complete(message);
                                  }
                              })
                              .connect(Peers.HERE, port)
                              .sync()
                              .channel();
        channel.writeAndFlush(Unpooled.wrappedBuffer(new byte[8])).sync();
        return channel;
    }

    static void netty() throws Exception {
        CompletableFuture<Object> answer = new CompletableFuture<>();
        connectNetty(Peers.listen("netty", 50, Peers.HERE), answer);
        Peers.start("netty", answer::get);
    }

    static void unixSocket() throws Exception {
        UnixDomainSocketAddress address = UnixDomainSocketAddress.of("agent.sock");
        Peers.KEPT.add(ServerSocketChannel.open(StandardProtocolFamily.UNIX).bind(address));
        SocketChannel link = SocketChannel.open(address);
        Peers.start("unixSocket", () -> {
            link.write(ByteBuffer.allocate(8));
            link.read(ByteBuffer.allocate(8));
        });
    }

    interface Page {
        void write(OutputStream out) throws IOException;
    }

    /** Seven requests for four workers. Their senders never read. */
    static int requestFromTomcat(Page page) throws Exception {
        Tomcat tomcat = new Tomcat();
        tomcat.setPort(0);
        tomcat.getConnector().setProperty("address", "127.0.0.1");
        tomcat.getConnector().setProperty("minSpareThreads", "1");
        tomcat.getConnector().setProperty("maxThreads", "4");
        tomcat.getConnector().setProperty("connectionTimeout", "600000");
        Tomcat
            .addServlet(tomcat.addContext("", null), "front",
                new HttpServlet() {
                    private static final long serialVersionUID = 1;

                    @Override
                    protected void doGet(HttpServletRequest request, HttpServletResponse response) throws IOException {
                        page.write(response.getOutputStream());
                    }
                })
            .addMapping("/");
        tomcat.start();
        for (int i = 0; i < 7; i++) {
            Socket browser = new Socket(Peers.HERE, tomcat.getConnector().getLocalPort());
            Peers.send(browser, "GET / HTTP/1.0\r\n\r\n");
            Peers.KEPT.add(browser);
        }
        return tomcat.getConnector().getLocalPort();
    }

    static void tomcat() throws Exception {
        int backend = Peers.listen("tomcat", 50, Peers.HERE);
        requestFromTomcat(out -> Silences.open(backend).getInputStream().transferTo(out));
    }

    static void stalledDownloads() throws Exception {
        Peers.publish("stalledDownloads", requestFromTomcat(out -> {
            while (true) out.write(new byte[1 << 16]);
        }));
    }

    static void onExit() {
        Peers.start("onExit", () -> new ProcessBuilder("seq", "1000000").start().onExit().get());
    }

    static void eventStream() throws Exception {
        int port = Peers.serve("eventStream", link -> {
            Peers.skipHeaders(Peers.lines(link.getInputStream()));
            Peers.send(link, "HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n2\r\nhi\r\n");
        });
        Peers.start(
            "eventStream", () -> CLIENT.send(request(port).build(), BodyHandlers.ofByteArrayConsumer(Peers.KEPT::add)));
    }

    static void idleClient() throws Exception {
        int port = Peers.serve("idleClient", link -> {
            Peers.skipHeaders(Peers.lines(link.getInputStream()));
            Peers.send(link, "HTTP/1.1 200 OK\r\nContent-Length: 2\r\n\r\nok");
        });
        CLIENT.send(request(port).build(), BodyHandlers.ofString());
    }

    static void nettyUntilClosed() throws Exception {
        Channel channel = connectNetty(
            Peers.serve("nettyUntilClosed", link -> Peers.drain(link.getInputStream())), new CompletableFuture<>());
        Peers.start("nettyUntilClosed", () -> channel.closeFuture().sync());
    }

    public static void main(String[] scenes) throws Exception {
        Peers.play(AsyncPeers.class, scenes);
        Stage.serve();
    }
}
