import java.io.BufferedReader;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.nio.file.Files;
import java.nio.file.Paths;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Supplier;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;

/**
 * Every part of a class file, and every bytecode that the JVM rewrites. Given a file of classes to verify, it does
 * that, prints its result and ends.
 */
@Specimens.Mark(value = "class", numbers = {1, 2})
public class Specimens<@Specimens.Use T extends Comparable<T>> implements Cloneable, Supplier<String> {
    @Retention(RetentionPolicy.RUNTIME)
    @interface Mark {
        String value() default "none";
        int[] numbers() default {};
    }

    @Retention(RetentionPolicy.RUNTIME)
    @Target({ElementType.TYPE_USE, ElementType.TYPE_PARAMETER})
    @interface Use {}

    interface Shape {
        int corners();
        default String describe() {
            return corners() + " corners";
        }
        static Shape square() {
            return () -> 4;
        }
    }

    /** The JVM makes up a method for the one that this class lacks. */
    abstract static class Vague implements Shape {}

    static class Triangle extends Vague implements Shape {
        public int corners() {
            return 3;
        }
    }

    static class Cone implements Shape {
        public int corners() {
            return 1;
        }
        public String describe() {
            return "only " + Shape.super.describe();
        }
    }

    enum Suit { HEARTS, SPADES }

    static class NeverLinked {
        static int call(List<String> list) {
            return list.isEmpty() ? "none".length() : list.size();
        }
    }

    static class Broken { static final int VALUE = Integer.parseInt("x"); }

    /** Defined again by loaders of its own. */
    public static class Twin {}

    static final class Definer extends ClassLoader {
        Class<?> define(byte[] bytes) {
            return defineClass(null, bytes, 0, bytes.length);
        }
    }

    static final long BIG = 0x123456789abcdefL;
    static final double REAL = -0.1;
    static final float SMALL = Float.NaN;
    static final String TEXT = "\0 naïve 線 😀 \ud800", EMPTY = "";
    static final List<Object> KEPT = new ArrayList<>();

    @Mark("field") List<@Use T> items = new ArrayList<>();
    volatile boolean z;
    transient byte b;
    char c;
    short s;
    int i;
    long j;
    float f;
    double d;

    native void absent(int number) throws IOException;

    @Mark("method")
    synchronized<U extends T> @Use String fields(@Mark("parameter") final U item, int... more)
        throws IOException, InterruptedException {
        items.add(item);
        z = !z;
        b += 3;
        c += 'a';
        s -= 300;
        i += more.length;
        j += BIG;
        f += 1.5f;
        d += REAL;
        char[] letters = {c, 'x'};
        int first = 0, second = 1, third = 2, fourth = 1;
        third += 1000;
        return "" + z + b + s + i + j + f + d + (int) letters[fourth] + (fourth + third + second + first) + items;
    }

    static int switches(int number, String word, Suit suit) {
        // clang-format off
        switch (number) { case 1: number = 5; break; case 2: number = 6; break; case 3: number = 7; break; default: }
        switch (number) { case 5: number++; break; case 5000: number--; break; default: }
        switch (number) {
        case 6: case 100: case 1000: case 10000: case 100000: case -7: number *= 3; break;
        default:
        }
        switch (word) { case "one": number += 1; break; case "two": number += 2; break; default: }
        switch (suit) { case HEARTS: return number; default: return -number; }
        // clang-format on
    }

    static String guarded(Object lock) {
        StringBuilder log = new StringBuilder();
        try (InputStream input = new java.io.ByteArrayInputStream(new byte[0])) {
            synchronized (lock) {
                log.append((new int[2][3])[1][input.read()]);
            }
        } catch (IOException | IndexOutOfBoundsException e) {
            log.append(e.getClass().getName());
        } finally {
            log.append('.');
        }
        return log.toString();
    }

    public String get() {
        class Local {
            int peek() {
                return secret();
            }
        }
        return new Object() {
            public String toString() {
                return "anonymous " + new Local().peek();
            }
        }.toString();
    }

    private int secret() {
        return i;
    }

    static String exercise() throws Throwable {
        Specimens<String> one = new Specimens<>();
        List<Object> results = new ArrayList<>();
        MethodHandle length =
            MethodHandles.lookup().findVirtual(String.class, "length", MethodType.methodType(int.class));
        for (int round = 0; round < 3; round++) {
            results.add(one.fields("item", round));
            results.add(switches(round, "two", Suit.values()[round % 2]));
            results.add((int) length.invokeExact(TEXT + EMPTY));
            results.add(Arrays.asList(Shape.square().describe(), new Triangle().describe(), new Cone().describe()));
            results.add(guarded(one) + one.get());
        }
        results.add(Specimens.class.getAnnotation(Mark.class).value() + Use.class.isAnnotation());
        results.add(Specimens.class.getDeclaredField("items").toGenericString() + NeverLinked.class.getSimpleName());
        try {
            results.add(Broken.VALUE);
        } catch (ExceptionInInitializerError e) {
            results.add(e.getCause());
        }
        if (ClassLoader.getSystemResource("SpecimensOf17.class") != null)
            results.add(Class.forName("SpecimensOf17").getDeclaredMethod("exercise").invoke(null));
        return results.toString();
    }

    static Class<?> find(String name) throws ClassNotFoundException {
        return Class.forName(name, false, ClassLoader.getSystemClassLoader());
    }

    static byte[] original(String name) throws IOException {
        try (InputStream input = ClassLoader.getSystemResourceAsStream(name.replace('.', '/') + ".class")) {
            if (input == null) return null;
            ByteArrayOutputStream bytes = new ByteArrayOutputStream();
            byte[] piece = new byte[8192];
            for (int count; (count = input.read(piece)) > 0;) bytes.write(piece, 0, count);
            return bytes.toByteArray();
        }
    }

    static void zipOriginals(String path, List<String> names) throws IOException {
        try (ZipOutputStream zip = new ZipOutputStream(Files.newOutputStream(Paths.get(path)))) {
            zip.setLevel(0);
            for (String name : names) {
                byte[] bytes = original(name);
                if (bytes == null) continue;
                zip.putNextEntry(new ZipEntry(name));
                zip.write(bytes);
            }
        }
    }

    public static void main(String[] arguments) throws Throwable {
        String result = exercise();
        KEPT.add(Twin.class);
        if (arguments.length > 0) {
            // Reflection links a class, and so verifies it.
            for (String name : Files.readAllLines(Paths.get(arguments[0]))) find(name).getDeclaredMethods();
            System.out.println(result);
            return;
        }
        BufferedReader input = new BufferedReader(new InputStreamReader(System.in, "UTF-8"));
        System.out.println("READY");
        for (String line; (line = input.readLine()) != null;) {
            List<String> words = Arrays.asList(line.split(" "));
            List<String> rest = words.subList(1, words.size());
            if (line.startsWith("zip ")) zipOriginals(rest.get(0), rest.subList(1, rest.size()));
            if (line.startsWith("define ")) KEPT.add(new Definer().define(Files.readAllBytes(Paths.get(rest.get(0)))));
            if (line.startsWith("load "))
                for (String name : rest) KEPT.add(find(name));
            System.out.println(result);
        }
    }
}
