import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Paths;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ThreadFactory;

/**
 * What the programs that wait for the outside share. Each scene is a method, and writes the port or process that it
 * waits for into a file of its own name. With -Dvirtual=true, the threads that wait are virtual ones.
 */
final class Peers {
    interface Handler {
        void serve(Socket link) throws Exception;
    }

    static final InetAddress HERE = InetAddress.getLoopbackAddress();
    static final List<Object> KEPT = new CopyOnWriteArrayList<>();

    static ThreadFactory named(String name) {
        return task -> {
            Thread thread = Boolean.getBoolean("virtual") ? unstartedVirtual(task) : new Thread(task);
            thread.setName(name);
            thread.setDaemon(true);
            return thread;
        };
    }

    private static Thread unstartedVirtual(Runnable task) {
        try {
            Object builder = Thread.class.getMethod("ofVirtual").invoke(null);
            return (Thread) Class.forName("java.lang.Thread$Builder")
                .getMethod("unstarted", Runnable.class)
                .invoke(builder, task);
        } catch (ReflectiveOperationException e) {
            throw new IllegalStateException(e);
        }
    }

    static void start(String name, Stage.Action action) {
        named(name).newThread(Stage.unchecked(action)).start();
    }

    static void publish(String scene, Object value) throws IOException {
        Files.write(Paths.get(scene), value.toString().getBytes(StandardCharsets.UTF_8));
    }

    /** Nobody accepts its connections. */
    static int listen(String scene, int backlog, InetAddress address) throws IOException {
        ServerSocket listener = new ServerSocket(0, backlog, address);
        KEPT.add(listener);
        publish(scene, listener.getLocalPort());
        return listener.getLocalPort();
    }

    /** A thread for each connection. */
    static int serve(String scene, Handler handler) throws IOException {
        ServerSocket listener = new ServerSocket(0, 50, HERE);
        publish(scene, listener.getLocalPort());
        start(scene + "-acceptor", () -> {
            while (true) {
                Socket link = listener.accept();
                KEPT.add(link);
                start(scene + "-server", () -> handler.serve(link));
            }
        });
        return listener.getLocalPort();
    }

    static void send(Socket link, String text) throws IOException {
        link.getOutputStream().write(text.getBytes(StandardCharsets.UTF_8));
    }

    static BufferedReader lines(InputStream stream) {
        return new BufferedReader(new InputStreamReader(stream, StandardCharsets.UTF_8));
    }

    static void skipHeaders(BufferedReader request) throws IOException {
        for (String line; (line = request.readLine()) != null && !line.isEmpty();) {
        }
    }

    static void drain(InputStream stream) throws IOException {
        for (byte[] bytes = new byte[4096]; stream.read(bytes) >= 0;) {
        }
    }

    static void play(Class<?> program, String[] scenes) throws Exception {
        for (String scene : scenes) program.getDeclaredMethod(scene).invoke(null);
    }
}
