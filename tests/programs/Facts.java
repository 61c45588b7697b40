import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.util.StringJoiner;

/** Holds about 24 MB, and tells what it knows of itself: its "properties" or its "memory". */
public class Facts {
    static final byte[][] HELD = new byte[24_000][];

    static String escape(String text) {
        StringBuilder escaped = new StringBuilder();
        for (char c : text.toCharArray()) {
            escaped.append(c < ' ' || c > '~' || c == '\\' ? String.format("\\u%04x", (int) c) : String.valueOf(c));
        }
        return escaped.toString();
    }

    static String properties() {
        StringJoiner pairs = new StringJoiner("\t");
        for (String name : System.getProperties().stringPropertyNames())
            pairs.add(escape(name + "=" + System.getProperty(name)));
        return pairs.toString();
    }

    static String memory() {
        System.gc();
        Runtime runtime = Runtime.getRuntime();
        return Long.toString(runtime.totalMemory() - runtime.freeMemory())
            .concat(" ")
            .concat(Long.toString(runtime.totalMemory()));
    }

    public static void main(String[] args) throws Exception {
        for (int i = 0; i < HELD.length; i++) HELD[i] = new byte[1000];
        System.setProperty("odd", "overridden");
        System.setProperties(new java.util.Properties(System.getProperties()));
        System.setProperty("odd", "é線\n\033");
        BufferedReader input = new BufferedReader(new InputStreamReader(System.in, "UTF-8"));
        System.out.println("READY");
        for (String line; (line = input.readLine()) != null;) {
            System.out.println(line.equals("memory") ? memory() : properties());
        }
    }
}
