import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.locks.LockSupport;

/**
 * Measures a pause as the program feels it. It runs Service beside a thread that wakes every 200 microseconds. Each
 * line on standard input prints the longest gap between two wakings since the last line, in milliseconds. Arguments:
 * those of Service, and then how many classes to load.
 */
public class Ticker {
    /** It is defined again and again, under names of the same length. */
    static final class Filler0000000 {}

    static final class Loader extends ClassLoader {
        Class<?> define(byte[] bytes) {
            return defineClass(null, bytes, 0, bytes.length);
        }
    }

    static final List<Class<?>> CLASSES = new ArrayList<>();
    static final String ANSWER = "forty-two";
    static volatile long longest;

    static void loadClasses(int count) throws Exception {
        byte[] bytes = Ticker.class.getResourceAsStream("Ticker$Filler0000000.class").readAllBytes();
        String template = new String(bytes, "ISO-8859-1");
        Loader loader = new Loader();
        for (int i = 1; i <= count; i++)
            CLASSES.add(loader.define(template.replace("0000000", String.format("%07d", i)).getBytes("ISO-8859-1")));
    }

    static void tick() {
        for (long last = System.nanoTime();;) {
            LockSupport.parkNanos(200_000);
            long now = System.nanoTime();
            if (now - last > longest) longest = now - last;
            last = now;
        }
    }

    public static void main(String[] args) throws Exception {
        loadClasses(Integer.parseInt(args[3]));
        new Thread(Ticker::tick, "ticker").start();
        new Thread(() -> {
            try {
                Service.main(args);
            } catch (Exception e) {
                throw new IllegalStateException(e);
            }
        }, "service").start();
        BufferedReader input = new BufferedReader(new InputStreamReader(System.in, "UTF-8"));
        while (input.readLine() != null) {
            System.out.println(longest / 1e6);
            longest = 0;
        }
        System.exit(0);
    }
}
