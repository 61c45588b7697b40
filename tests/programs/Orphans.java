import java.io.DataInputStream;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.locks.LockSupport;

/** Threads whose waker is gone without a trace, and healthy ones that wait in the same way. */
public class Orphans {
    static final List<Object> KEPT = new ArrayList<>();
    static volatile Object sink;

    static Socket[] connect() throws IOException {
        try (ServerSocket listener = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            Socket[] ends = {new Socket(listener.getInetAddress(), listener.getLocalPort()), listener.accept()};
            KEPT.add(ends);
            return ends;
        }
    }

    static final class Client {
        private final Map<Integer, CompletableFuture<String>> pending = new ConcurrentHashMap<>();
        private final Socket socket;

        Client(Socket socket) {
            this.socket = socket;
        }

        void readAnswers() throws IOException {
            DataInputStream input = new DataInputStream(socket.getInputStream());
            while (true) pending.remove((int) input.readByte()).complete("done");
        }

        String call() throws Exception {
            CompletableFuture<String> answer = new CompletableFuture<>();
            pending.put(1, answer);
            socket.getOutputStream().write(1);
            return answer.get();
        }
    }

    static Client startClient(Socket socket) {
        Client client = new Client(socket);
        KEPT.add(client);
        Crew.start("reader", 1, () -> {
            try {
                client.readAnswers();
            } catch (NullPointerException e) {
                sink = "an answer to no call";
            }
        });
        return client;
    }

    static void deadReader() throws Exception {
        startClient(connect()[0]);
        Socket[] ends = connect();
        Client client = startClient(ends[0]);
        ends[1].getOutputStream().write(7);
        while (sink == null) Thread.sleep(1);
        Crew.start("caller", 1, client::call);
    }

    static void liveReader() throws Exception {
        Socket[] ends = connect();
        Client client = startClient(ends[0]);
        Crew.start("server", 1, () -> {
            while (ends[1].getInputStream().read() > 0) {
                Thread.sleep(400);
                ends[1].getOutputStream().write(1);
            }
        });
        Crew.start("client", 1, () -> {
            while (true) client.call();
        });
    }

    static final class Gate {
        volatile boolean isOpen;
        volatile Thread waiter;

        void pass() {
            waiter = Thread.currentThread();
            while (!isOpen) LockSupport.park();
            System.out.println("passed");
        }
    }

    static void lostParks() {
        Crew.start("stranded", 2, () -> new Gate().pass());
        ExecutorService workers = Executors.newFixedThreadPool(2, Crew.factory("pooled"));
        KEPT.add(workers);
        workers.execute(() -> new Gate().pass());
    }

    static void meantParks() {
        Gate gate = new Gate();
        KEPT.add(gate);
        Crew.start("gated", 1, gate::pass);
        Crew.start("keeper", 1, Stage::parkForever);
    }

    /** Its gate is known only at the end of a long list. */
    static void farPark() {
        Gate gate = new Gate();
        Object link = gate;
        for (int i = 0; i < 50; i++) link = new Object[] {link};
        KEPT.add(link);
        Crew.start("far", 1, () -> gate.pass());
    }

    static void serve(Socket socket) throws IOException {
        while (socket.getInputStream().read() > 0) socket.getOutputStream().write(1);
    }

    static int fetchPrice(Socket socket) throws IOException {
        socket.getOutputStream().write(1);
        return socket.getInputStream().read();
    }

    static void keepAlive() throws Exception {
        for (int i = 0; i < 8; i++) {
            Socket idle = connect()[1];
            Crew.start("keep-alive", 1, () -> serve(idle));
        }
        Socket silent = connect()[0];
        Crew.start("buyer", 1, () -> sink = fetchPrice(silent));
        CompletableFuture<String> never = new CompletableFuture<>();
        Crew.start("seller", 2, () -> sink = never.get());
    }

    static void unreadChild() throws Exception {
        Process child = new ProcessBuilder("sh", "-c", "exec tail --pid=$PPID -s 0.2 -f /dev/null").start();
        Crew.start("feeder", 1, () -> child.getOutputStream().write(new byte[1 << 20]));
    }

    public static void main(String[] args) throws Exception {
        Crew.haltOnFailure();
        for (String scene : args) Orphans.class.getDeclaredMethod(scene).invoke(null);
        Stage.serve();
    }
}
