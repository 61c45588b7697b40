import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;

/** Loops that allocate and never end, and long work that looks like them. Each argument names a method here. */
public class Loops {
    static final String LINE = "name=tea;;price=3";
    static volatile Object sink;

    static void submit(String name, Stage.Action task) {
        Executors.newFixedThreadPool(1, Crew.factory(name)).execute(Stage.unchecked(task));
    }

    /** An empty field leaves the position where it is. */
    static Map<String, String> parse(String line) {
        Map<String, String> fields = new HashMap<>();
        int position = 0;
        while (position < line.length()) {
            int end = (line + ";").indexOf(';', position);
            String[] parts = line.substring(position, end).split("=");
            if (parts.length < 2) continue;
            fields.put(parts[0], parts[1]);
            position = end + 1;
        }
        return fields;
    }

    static void parser() {
        submit("parser", () -> sink = parse(LINE));
    }

    static String describe(List<String> items) {
        Iterator<String> rest = items.iterator();
        String text = "";
        while (rest.hasNext()) sink = String.format("%s of %d", text, items.size());
        return text;
    }

    static void formatter() {
        submit("formatter", () -> sink = describe(Arrays.asList("tea", "milk")));
    }

    static long sum(Map<Integer, Integer> prices) {
        long total = 0;
        for (int price : prices.values()) total += String.valueOf(price).length();
        return total;
    }

    /** The entry leads to itself, as after a race between two resizes. */
    static void summer() throws ReflectiveOperationException {
        Map<Integer, Integer> prices = new HashMap<>(Collections.singletonMap(1, 1));
        Object entry = prices.entrySet().iterator().next();
        java.lang.reflect.Field next = entry.getClass().getDeclaredField("next");
        next.setAccessible(true);
        next.set(entry, entry);
        submit("summer", () -> sink = sum(prices));
    }

    /** The JIT leaves no call in this loop. A separator leaves the position where it is. */
    static int measure(String line) {
        int position = 0;
        while (position < line.length()) {
            char letter = line.charAt(position);
            if (letter == ';')
                sink = new char[] {letter};
            else
                position++;
        }
        return position;
    }

    static void measurer() {
        submit("measurer", () -> sink = measure(LINE));
    }

    static long count(long limit) {
        long position = 0;
        while (position < limit) sink = new char[] {LINE.charAt((int) (position++ & 7))};
        return position;
    }

    static void counter() {
        submit("counter", () -> sink = count(Long.MAX_VALUE));
    }

    static long multiply(long rounds, int[] factors) {
        long product = 1;
        for (long round = 0; round < rounds; round++) {
            for (int factor : factors) product = product * 31 + factor;
        }
        return product;
    }

    static void multiplier() {
        submit("multiplier", () -> sink = multiply(Long.MAX_VALUE, new int[100_000]));
    }

    static void totals() {
        Map<Integer, Integer> prices = new HashMap<>();
        for (int i = 0; i < 100_000; i++) prices.put(i, 1);
        submit("totaller", () -> {
            for (int i = 0; i < Integer.MAX_VALUE; i++) sink = sum(prices);
        });
    }

    static final class Lexer {
        long position;

        String next() {
            return ++position == Long.MAX_VALUE ? null : "word" + position;
        }
    }

    static int countWords(Lexer lexer) {
        for (String word; (word = lexer.next()) != null;) sink = word.split("r");
        return 0;
    }

    static void lexer() {
        submit("lexer", () -> sink = countWords(new Lexer()));
    }

    static int warmUp(long deadline) {
        while (System.nanoTime() < deadline) sink = LINE.split(";");
        return 0;
    }

    static void deadline() {
        submit("warmer", () -> sink = warmUp(System.nanoTime() + 3_600_000_000_000L));
    }

    static void batch() {
        submit("batch", () -> {
            for (String line : Collections.nCopies(Integer.MAX_VALUE, "name=tea;price=3")) sink = parse(line);
        });
    }

    static void standing() {
        Crew.start("standing", 1, () -> {
            while (true) sink = parse("name=tea");
        });
    }

    static void tasks() {
        ExecutorService workers = Executors.newFixedThreadPool(1, Crew.factory("worker"));
        workers.execute(new Runnable() {
            public void run() {
                workers.execute(this);
                sink = parse("name=tea");
            }
        });
    }

    public static void main(String[] args) throws Exception {
        Crew.haltOnFailure();
        for (String scene : args) Loops.class.getDeclaredMethod(scene).invoke(null);
        Stage.serve();
    }
}
