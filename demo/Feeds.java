import java.io.IOException;
import java.io.OutputStream;
import java.nio.charset.StandardCharsets;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.zip.GZIPOutputStream;

/** Fills its container while its heap stays small: it keeps the compressed stream of each client that has left. */
public class Feeds {
    static final Map<Integer, GZIPOutputStream> CLIENTS = new ConcurrentHashMap<>();

    static void connect(int client, OutputStream socket) throws IOException {
        CLIENTS.put(client, new GZIPOutputStream(socket, true));
    }

    static void send(int client, String news) throws IOException {
        CLIENTS.get(client).write(news.getBytes(StandardCharsets.UTF_8));
    }

    static void disconnect(int client) throws IOException {
        CLIENTS.get(client).finish();
    }

    public static void main(String[] args) throws Exception {
        // The clients stop coming before the container is full, so that there is time to look.
        int clients = 2000;
        for (int client = 0; client < clients; client++) {
            connect(client, OutputStream.nullOutputStream());
            send(client, "The price of kettles has changed.");
            disconnect(client);
        }
        Runtime runtime = Runtime.getRuntime();
        System.out.printf("served %d clients; heap: %d MiB of %d MiB%n", clients,
            (runtime.totalMemory() - runtime.freeMemory()) >> 20, runtime.maxMemory() >> 20);
        Thread.currentThread().join();
    }
}
