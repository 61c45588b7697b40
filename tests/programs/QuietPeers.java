import java.io.BufferedReader;
import java.io.ByteArrayInputStream;
import java.io.InputStream;
import java.net.Socket;
import java.sql.Connection;
import java.sql.DriverManager;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;

/** Healthy programs whose threads are in the same calls as those of Silences. See Peers. */
public class QuietPeers {
    static void answerEachLine(Socket link) throws Exception {
        BufferedReader requests = Peers.lines(link.getInputStream());
        while (requests.readLine() != null) Peers.send(link, "OK\n");
    }

    static void consume(Socket link) throws Exception {
        BufferedReader messages = Peers.lines(link.getInputStream());
        for (String message; (message = messages.readLine()) != null;) Peers.KEPT.add(message);
    }

    static void keepAlive() throws Exception {
        int port = Peers.serve("keepAlive", link -> {
            Peers.skipHeaders(Peers.lines(link.getInputStream()));
            Peers.send(link, "HTTP/1.1 200 OK\r\nContent-Length: 2\r\n\r\nok");
            link.getInputStream().read();
        });
        Peers.drain(Silences.open(port).getInputStream());
        for (int i = 0; i < 6; i++) Peers.KEPT.add(new Socket(Peers.HERE, port));
    }

    static void subscribe(String scene, Peers.Handler broker) throws Exception {
        int port = Peers.serve(scene, broker);
        ExecutorService listeners = Executors.newFixedThreadPool(6, Peers.named(scene));
        for (int i = 0; i < 6; i++)
            listeners.submit(() -> {
                Socket link = new Socket(Peers.HERE, port);
                Peers.send(link, "SUBSCRIBE prices\n");
                consume(link);
                return null;
            });
    }

    static void subscribers() throws Exception {
        subscribe("subscribers", QuietPeers::answerEachLine);
    }

    static void unconfirmedSubscribers() throws Exception {
        subscribe("unconfirmedSubscribers", link -> Peers.drain(link.getInputStream()));
    }

    /** Another thread has spoken last, by publishing. */
    static void readerThread() throws Exception {
        Socket link =
            new Socket(Peers.HERE, Peers.serve("readerThread", accepted -> Peers.drain(accepted.getInputStream())));
        Peers.start("readerThread", () -> consume(link));
        Peers.send(link, "PUBLISH prices 3\n");
    }

    static void acknowledgingConsumer() throws Exception {
        Socket link = new Socket(Peers.HERE, Peers.serve("acknowledgingConsumer", accepted -> {
            Peers.send(accepted, "MESSAGE\n");
            Peers.drain(accepted.getInputStream());
        }));
        Peers.start("acknowledgingConsumer", () -> {
            BufferedReader messages = Peers.lines(link.getInputStream());
            while (messages.readLine() != null) {
                Thread.sleep(20);
                Peers.send(link, "ACK\n");
            }
        });
    }

    static void askInTurns(String name, int port) throws Exception {
        Socket link = new Socket(Peers.HERE, port);
        BufferedReader answers = Peers.lines(link.getInputStream());
        Peers.start(name, () -> {
            while (true) {
                Peers.send(link, "NEXT\n");
                answers.readLine();
            }
        });
    }

    static void longPoll() throws Exception {
        askInTurns("longPoll", Peers.serve("longPoll", link -> Peers.drain(link.getInputStream())));
    }

    static int serveSlowly(String scene, int millis) throws Exception {
        return Peers.serve(scene, link -> {
            for (BufferedReader requests = Peers.lines(link.getInputStream()); requests.readLine() != null;) {
                Thread.sleep(millis);
                Peers.send(link, "OK\n");
            }
        });
    }

    static void slowBackend() throws Exception {
        int port = serveSlowly("slowBackend", 900);
        for (int i = 0; i < 4; i++) askInTurns("slowBackend", port);
    }

    /** The workers ask in step, each time on a new connection, so no socket shows that the server answers. */
    static void slowReports() throws Exception {
        int port = serveSlowly("slowReports", 3000);
        ExecutorService workers = Executors.newFixedThreadPool(3, Peers.named("slowReports"));
        for (int i = 0; i < 1000; i++)
            workers.submit(() -> {
                try (Socket link = new Socket(Peers.HERE, port)) {
                    Peers.send(link, "REPORT\n");
                    return Peers.lines(link.getInputStream()).readLine();
                }
            });
    }

    static void slowCommands() {
        ExecutorService workers = Executors.newFixedThreadPool(2, Peers.named("slowCommands"));
        for (int i = 0; i < 1000; i++) workers.submit(() -> new ProcessBuilder("sleep", "3").start().waitFor());
    }

    static String blpop(Socket link) throws Exception {
        Peers.send(link, "BLPOP jobs 0\n");
        return Peers.lines(link.getInputStream()).readLine();
    }

    static void jobConsumers() throws Exception {
        int port = Peers.serve("jobConsumers", link -> Peers.drain(link.getInputStream()));
        for (int i = 0; i < 4; i++) {
            Socket link = new Socket(Peers.HERE, port);
            Peers.start("jobConsumers", () -> {
                while (true) Peers.KEPT.add(blpop(link));
            });
        }
    }

    static void sip(InputStream stream) throws Exception {
        for (byte[] bytes = new byte[16384]; stream.read(bytes) >= 0;) Thread.sleep(100);
    }

    static void slowReader() throws Exception {
        Socket link = new Socket(Peers.HERE, Peers.serve("slowReader", accepted -> sip(accepted.getInputStream())));
        Peers.start("slowReader", () -> {
            while (true) link.getOutputStream().write(new byte[1 << 20]);
        });
    }

    static void idleDatabase() throws Exception {
        Connection connection = DriverManager.getConnection(Silences.startDatabase("idleDatabase"));
        connection.createStatement().execute("select 1");
        Peers.KEPT.add(connection);
    }

    static void quietChild() throws Exception {
        Process child = new ProcessBuilder("cat").start();
        Peers.start("quietChild-output", () -> Peers.drain(child.getInputStream()));
        Peers.start("quietChild-errors", () -> Peers.drain(child.getErrorStream()));
        Peers.start("quietChild", child::waitFor);
    }

    static void sleepingChild() {
        Peers.start("sleepingChild", () -> new ProcessBuilder("sleep", "600").start().waitFor());
    }

    static void drainInSteps(String scene, int millis) throws Exception {
        Process child = new ProcessBuilder("yes").start();
        Peers.start(scene + "-output", () -> {
            for (BufferedReader output = Peers.lines(child.getInputStream()); output.readLine() != null;)
                Thread.sleep(millis);
        });
        Peers.start(scene, child::waitFor);
    }

    static void slowlyDrainedChild() throws Exception {
        drainInSteps("slowlyDrainedChild", 100);
    }

    /** At any moment some reader has just woken, though their buffers last so long that no child gets on. */
    static void restlessReaders() throws Exception {
        for (int i = 0; i < 40; i++) drainInSteps("restlessReaders", 15 + i);
    }

    static void feed(String scene, String script) throws Exception {
        Process child = new ProcessBuilder("sh", "-c", script).start();
        Peers.start(scene, () -> {
            while (true) child.getOutputStream().write(new byte[1 << 20]);
        });
    }

    static void slowChild() throws Exception {
        feed("slowChild", "while head -c 8192 >/dev/null; do sleep 0.2; done");
    }

    static void pausingChild() throws Exception {
        feed("pausingChild", "while head -c 65536 >/dev/null; do sleep 3; done");
    }

    /** Ends main at its first attempt to read, and leaves a thread that awaits a peer's first words. */
    static void lastReader() throws Exception {
        Socket link = new Socket(Peers.HERE, Integer.getInteger("port"));
        new Thread(Stage.unchecked(() -> link.getInputStream().read()), "lastReader").start();
        System.setIn(new ByteArrayInputStream(new byte[0]));
    }

    public static void main(String[] scenes) throws Exception {
        Peers.play(QuietPeers.class, scenes);
        Stage.serve();
    }
}
