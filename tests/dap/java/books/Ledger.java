package books;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.LinkedList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.CopyOnWriteArrayList;

/** The first argument picks a scene. Tests find their lines by the comments. */
public class Ledger {
    static class Entry {
        int cents;
        final String note;

        Entry(int cents, String note) {
            this.cents = cents; // entry
            this.note = note;
        }
    }

    static final class Refund extends Entry {
        final String note = "hiding";

        Refund() {
            super(-5, "hidden");
        }
    }

    static final class Names extends ArrayList<String> {
        private static final long serialVersionUID = 1;
        int lookups = 4;
    }

    static int total;
    static volatile boolean spinning = true;

    static int twice(int value) {
        int doubled = value * 2; // twice
        return doubled;
    }

    static void loop() {
        for (int i = 0; i < 10; i++) {
            // no code
            int doubled = twice(i); // loop
            total += doubled; // add
        }
        System.out.println("total " + total); // looped
    }

    static void values(int count) {
        String text = "caf\u00e9 \0 \ud83d\ude00";
        int[] squares = new int[25_000];
        for (int i = 0; i < squares.length; i++) squares[i] = i * i;
        List<String> names = new ArrayList<>(Arrays.asList("ann", "bob"));
        Map<Object, Integer> ages = new LinkedHashMap<>(Collections.singletonMap((Object) 7, 31));
        ages.put((short) 7, 32);
        Entry entry = new Entry(250, "tea");
        Entry other = new Entry(400, "cake");
        Entry refund = new Refund();
        other.cents++; // values
        entry.cents++; // raise
        System.out.println(count + " " + entry.cents + " " + squares[2] + " " + names);
    }

    static void edit() {
        Map<String, Integer> prices = new TreeMap<>();
        for (String name : Arrays.asList("a", "b", "c")) prices.put(name, prices.size() + 1);
        List<Integer> full = new ArrayList<>(Arrays.asList(1, 2, 3)), linked = new LinkedList<>(full);
        List<Integer> shared = new CopyOnWriteArrayList<>(full), copy = new CopyOnWriteArrayList<>(shared);
        System.out.println(prices + " " + full + " " + linked + " " + copy); // edit
    }

    static int stall(int count) throws InterruptedException {
        block();
        return count;
    }

    static int descend(int depth) {
        if (depth == 0) return 0; // bottom
        return descend(depth - 1) + 1;
    }

    static void fail() {
        try {
            Integer.parseInt("ten");
        } catch (NumberFormatException e) {
            total = -1;
        }
        try {
            throw new UnsupportedOperationException("handled"); // caught
        } catch (UnsupportedOperationException e) {
            throw new IllegalStateException("broken {ledger}"); // uncaught
        }
    }

    static int shout(int lines) {
        for (int i = 0; i < lines; i++) System.out.println("\u20ac\u20ac\u20ac\u20ac\u20ac\u20ac\u20ac " + i);
        return lines;
    }

    static void block() throws InterruptedException {
        while (spinning) Thread.sleep(5);
    }

    static void spin() throws InterruptedException {
        Runtime.getRuntime().addShutdownHook(new Thread(() -> System.out.println("hook")));
        System.out.println("READY");
        for (int round = 0; spinning; round++) {
            Thread.sleep(5); // spin
        }
    }

    static void linger() throws InterruptedException {
        Thread main = Thread.currentThread();
        Runtime.getRuntime().addShutdownHook(new Thread(() -> {
            spinning = false;
            while (main.isAlive()) Thread.yield();
            System.out.println("hook");
        }));
        block(); // linger
    }

    static void walk(String label, List<String> names, Entry entry, int[] pair) {
        System.out.println("READY");
        for (long round = 0; spinning; round++) {
            pair[0] = twice(pair[1]); // walk
            entry.cents++;
        }
    }

    static void echo(String[] arguments) {
        System.out.println(Arrays.asList(arguments) + " " + System.getenv("ADDED") + " " + System.getenv("REMOVED"));
        System.out.println(System.getProperty("user.dir") + " " + System.getProperty("given"));
        System.err.println("to errors");
        System.exit(7);
    }

    public static void main(String[] arguments) throws InterruptedException {
        String scene = arguments[0]; // main
        if (scene.equals("loop")) loop();
        if (scene.equals("values")) values(3);
        if (scene.equals("edit")) edit();
        if (scene.equals("descend")) descend(200);
        if (scene.equals("fail")) fail();
        if (scene.equals("spin")) spin();
        if (scene.equals("linger")) linger();
        if (scene.equals("walk"))
            walk("stroll", new ArrayList<>(Arrays.asList("ann")), new Entry(1, "tea"), new int[2]);
        if (scene.equals("echo")) echo(arguments);
        if (scene.equals("greet")) System.out.println(Greeter.greet() + ", " + Greeter.greet());
    }
}
