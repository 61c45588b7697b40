import java.io.BufferedReader;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.RandomAccessFile;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.net.SocketTimeoutException;
import java.net.URI;
import java.net.URLConnection;
import java.net.UnknownHostException;
import java.nio.ByteBuffer;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.nio.channels.SocketChannel;
import java.nio.file.Files;
import java.nio.file.Paths;
import java.sql.DriverManager;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.locks.ReentrantLock;
import java.util.logging.Logger;
import java.util.logging.SimpleFormatter;
import java.util.logging.StreamHandler;
import javax.net.ssl.SSLSocket;
import javax.net.ssl.SSLSocketFactory;

/** Outages whose cause lies outside the JVM's locks. See Peers. */
public class Silences {
    static final List<Object> LEAKED = new ArrayList<>();

    static URLConnection open(int port) throws IOException {
        return URI.create("http://127.0.0.1:" + port + "/").toURL().openConnection();
    }

    /** https://github.com/DirectProject/nhin-d/issues/257: a connect timeout is set, and no read timeout. */
    static void urlConnection() throws Exception {
        int port = Peers.serve("urlConnection", link -> Peers.drain(link.getInputStream()));
        ExecutorService workers = Executors.newFixedThreadPool(3, Peers.named("urlConnection"));
        for (int i = 0; i < 10; i++)
            workers.submit(() -> {
                URLConnection connection = open(port);
                connection.setConnectTimeout(3000);
                return connection.getInputStream();
            });
    }

    /** Waits time out all the time, and new ones take their place. */
    static void timingOut() throws Exception {
        int port = Peers.serve("timingOut", link -> {});
        for (int i = 0; i < 8; i++) {
            int delay = 500 * i;
            Peers.start("timingOut", () -> {
                for (Thread.sleep(delay);;) {
                    try (Socket link = new Socket(Peers.HERE, port)) {
                        link.setSoTimeout(4000);
                        Peers.send(link, "?");
                        link.getInputStream().read();
                    } catch (SocketTimeoutException e) {
                        Peers.KEPT.add(e);
                    }
                }
            });
        }
    }

    static void crowd() throws Exception {
        int port = Peers.listen("crowd", 2000, Peers.HERE);
        for (int i = 0; i < 1000; i++) {
            Socket link = new Socket(Peers.HERE, port);
            Peers.start("crowd", () -> {
                Peers.send(link, "?");
                link.getInputStream().read();
            });
        }
    }

    static void longTimeout() throws Exception {
        URLConnection connection = open(Peers.listen("longTimeout", 50, Peers.HERE));
        connection.setReadTimeout(600_000);
        Peers.start("longTimeout", connection::getInputStream);
    }

    static void halfBody() throws Exception {
        int port = Peers.serve("halfBody", link -> {
            Peers.skipHeaders(Peers.lines(link.getInputStream()));
            Peers.send(link, "HTTP/1.1 200 OK\r\nContent-Length: 1000\r\n\r\nsome");
        });
        Peers.start("halfBody", () -> Peers.drain(open(port).getInputStream()));
    }

    /** https://github.com/optimizely/android-sdk/issues/429 */
    static void handshake() throws Exception {
        int port = Peers.listen("handshake", 50, Peers.HERE);
        SSLSocket link = (SSLSocket) SSLSocketFactory.getDefault().createSocket(Peers.HERE, port);
        Peers.start("handshake", link::startHandshake);
    }

    static void deafPeer() throws Exception {
        Socket link = new Socket(Peers.HERE, Peers.serve("deafPeer", accepted -> {}));
        Peers.start("deafPeer", () -> {
            while (true) link.getOutputStream().write(new byte[1 << 16]);
        });
    }

    static void fullBacklog() throws Exception {
        int port = Peers.listen("fullBacklog", 1, Peers.HERE);
        Peers.start("fullBacklog", () -> {
            while (true) Peers.KEPT.add(new Socket(Peers.HERE, port));
        });
    }

    static void channel() throws Exception {
        InetAddress address = InetAddress.getByName("::1");
        SocketChannel link = SocketChannel.open(new InetSocketAddress(address, Peers.listen("channel", 50, address)));
        Peers.start("channel", () -> {
            link.write(ByteBuffer.allocate(8));
            link.read(ByteBuffer.allocate(8));
        });
    }

    static void ownSelector() throws Exception {
        SocketChannel link =
            SocketChannel.open(new InetSocketAddress(Peers.HERE, Peers.listen("ownSelector", 50, Peers.HERE)));
        Selector selector = Selector.open();
        link.configureBlocking(false).register(selector, SelectionKey.OP_READ);
        Peers.start("ownSelector", () -> {
            link.write(ByteBuffer.allocate(8));
            selector.select();
        });
    }

    /** The caller never touches the socket's input: a reader thread would hand it the reply. */
    static void viaReader() throws Exception {
        Socket link = new Socket(Peers.HERE, Peers.listen("viaReader", 50, Peers.HERE));
        Map<String, CountDownLatch> calls = new ConcurrentHashMap<>();
        Peers.start("viaReader-reader", () -> {
            BufferedReader replies = Peers.lines(link.getInputStream());
            for (String id; (id = replies.readLine()) != null;) calls.remove(id).countDown();
        });
        Peers.start("viaReader", () -> {
            CountDownLatch replied = new CountDownLatch(1);
            calls.put("1", replied);
            Peers.send(link, "1\n");
            replied.await();
        });
    }

    /** The test listens at that port. */
    static void otherProcess() throws Exception {
        Socket link = new Socket(Peers.HERE, Integer.getInteger("port"));
        Peers.start("otherProcess", () -> {
            Peers.send(link, "PING\n");
            link.getInputStream().read();
        });
    }

    static String startDatabase(String scene) throws Exception {
        System.setProperty("h2.bindAddress", "127.0.0.1");
        org.h2.tools.Server server =
            org.h2.tools.Server.createTcpServer("-tcpPort", "0", "-tcpDaemon", "-ifNotExists").start();
        Peers.publish(scene, server.getPort());
        return "jdbc:h2:tcp://127.0.0.1:" + server.getPort() + "/mem:shop";
    }

    static void database() throws Exception {
        Statement statement = DriverManager.getConnection(startDatabase("database")).createStatement();
        statement.execute("create alias nap for 'java.lang.Thread.sleep(long)'");
        Peers.start("database", () -> statement.execute("call nap(3600000)"));
    }

    /** The server needs the lock that its client holds. */
    static void callsItself() throws Exception {
        ReentrantLock lock = new ReentrantLock();
        int port = Peers.serve("callsItself", link -> {
            link.getInputStream().read();
            lock.lock();
            Peers.send(link, "!");
        });
        Peers.start("callsItself", () -> {
            lock.lock();
            Socket link = new Socket(Peers.HERE, port);
            Peers.send(link, "?");
            link.getInputStream().read();
        });
    }

    /** For a network namespace whose name server is this silent one. */
    static void lookup() throws Exception {
        Peers.KEPT.add(new java.net.DatagramSocket(53, Peers.HERE));
        Peers.start("lookup", () -> {
            while (true) {
                try {
                    InetAddress.getByName("orders.test");
                } catch (UnknownHostException timedOut) {
                    Thread.sleep(100);
                }
            }
        });
    }

    /** https://github.com/oshi/oshi/issues/95: waitFor() comes before the output is read. */
    static void chattyChild() {
        Peers.start("chattyChild", () -> {
            Process child = new ProcessBuilder("seq", "1000000").start();
            InputStream output = child.getInputStream();
            child.waitFor();
            Peers.drain(output);
        });
    }

    /** https://github.com/bitextor/pdf-extract/issues/36: the output is read, and the errors are not. */
    static void unreadErrors() {
        Peers.start("unreadErrors",
            () -> Peers.drain(new ProcessBuilder("sh", "-c", "yes >&2; true").start().getInputStream()));
    }

    /** https://github.com/yegor256/jaxec/issues/168: all input is written before any output is read. */
    static void crossedPipes() {
        Peers.start("crossedPipes",
            () -> new ProcessBuilder("tr", "a", "b").start().getOutputStream().write(new byte[1 << 20]));
    }

    static void openInput() {
        Peers.start("openInput", () -> new ProcessBuilder("sort").start().waitFor());
    }

    static void stoppedChild() {
        Peers.start("stoppedChild", () -> new ProcessBuilder("sh", "-c", "kill -STOP $$").start().waitFor());
    }

    /** The shell ends, and what it has started keeps its output open. */
    static void leftBehind() {
        Peers.start("leftBehind",
            () -> Peers.drain(new ProcessBuilder("sh", "-c", "sleep 3600 & sleep 1").start().getInputStream()));
    }

    static void namedPipe() throws Exception {
        new ProcessBuilder("mkfifo", "export.fifo").start().waitFor();
        Peers.start("namedPipe", () -> new FileInputStream("export.fifo"));
    }

    /** The workers turn to a silent server once the test says so. */
    static void late() throws Exception {
        int port = Peers.serve("late", link -> Peers.drain(link.getInputStream()));
        ExecutorService workers = Executors.newFixedThreadPool(3, Peers.named("late"));
        for (int i = 0; i < 10; i++)
            workers.submit(() -> {
                while (!Files.exists(Paths.get("go"))) Thread.sleep(10);
                Socket link = new Socket(Peers.HERE, port);
                Peers.send(link, "?");
                return link.getInputStream().read();
            });
    }

    /** https://github.com/puniverse/capsule/issues/131. The test holds the lock. */
    static void fileLock() {
        Peers.start("fileLock", () -> new RandomAccessFile("cache.lock", "rw").getChannel().lock());
    }

    /** https://github.com/moby/moby/issues/31540: nobody reads the container's log any more. */
    static void consoleLog() {
        Logger log = Logger.getAnonymousLogger();
        log.setUseParentHandlers(false);
        log.addHandler(new StreamHandler(System.out, new SimpleFormatter()));
        for (int i = 0; i < 4; i++)
            Stage.start("consoleLog", () -> {
                while (!Files.exists(Paths.get("go"))) Thread.sleep(10);
                while (true) log.info("an order has come");
            });
    }

    interface Opener {
        Object open() throws IOException;
    }

    static void leakUntilLimit(Opener opener) {
        try {
            while (true) LEAKED.add(opener.open());
        } catch (IOException tooMany) {
            Peers.KEPT.add(tooMany);
        }
    }

    static void leakedFiles() throws Exception {
        Peers.publish("settings.txt", "");
        leakUntilLimit(() -> new FileInputStream("settings.txt"));
    }

    /** https://github.com/upserve/uppend/pull/104 */
    static void leakedListings() {
        leakUntilLimit(() -> Files.list(Paths.get(".")));
    }

    /** https://github.com/koraktor/steam-condenser/issues/148 */
    static void leakedSelectors() {
        leakUntilLimit(Selector::open);
    }

    /** https://github.com/http-kit/http-kit/issues/326: the peer has closed, and this side never does. */
    static void leakedSockets() throws Exception {
        java.net.ServerSocket listener = new java.net.ServerSocket(0, 50, Peers.HERE);
        Peers.publish("leakedSockets", listener.getLocalPort());
        leakUntilLimit(() -> {
            Socket link = new Socket(Peers.HERE, listener.getLocalPort());
            listener.accept().close();
            return link;
        });
    }

    static volatile long spins;

    static void busy() {
        Stage.start("cruncher", () -> {
            while (true) spins++;
        });
    }

    static void deafChild() throws Exception {
        QuietPeers.feed("deafChild", "while true; do sleep 1; done");
    }

    public static void main(String[] scenes) throws Exception {
        BufferedReader input = Peers.lines(System.in);
        Peers.play(Silences.class, scenes);
        System.out.println("READY");
        while (input.readLine() != null) {
        }
    }
}
