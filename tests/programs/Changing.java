import java.lang.instrument.ClassDefinition;
import java.lang.instrument.Instrumentation;
import java.lang.ref.WeakReference;
import java.lang.reflect.Constructor;
import java.nio.ByteBuffer;
import java.nio.channels.Pipe;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Paths;
import java.util.Scanner;
import java.util.concurrent.Semaphore;
import java.util.function.Consumer;

/** Loads, compiles, redefines and unloads classes that are all named GuestA, and rests in between. */
public class Changing {
    private static final Semaphore LEAVE = new Semaphore(0);
    private static Instrumentation instrumentation;
    private static Class<?> loaded;
    private static Thread guest;

    private static class Loader extends ClassLoader {
        Class<?> define(byte[] bytes) {
            return defineClass("GuestA", bytes, 0, bytes.length);
        }
    }

    public static void premain(String options, Instrumentation given) {
        instrumentation = given;
    }

    /** Is never compiled, so that its callers' code stays valid when it begins to wait. */
    public static void rest(boolean waits) {
        if (waits) {
            LEAVE.acquireUninterruptibly();
        }
    }

    private static byte[] bytesOf(String letter) throws Exception {
        byte[] bytes = Files.readAllBytes(Paths.get(Changing.class.getResource("Guest" + letter + ".class").toURI()));
        String text = new String(bytes, StandardCharsets.ISO_8859_1);
        return text.replace("Guest" + letter, "GuestA").getBytes(StandardCharsets.ISO_8859_1);
    }

    private static void leave() throws Exception {
        if (guest != null) {
            LEAVE.release();
            guest.join();
            guest = null;
        }
    }

    @SuppressWarnings("unchecked")
    private static void enter(int warmUps) throws Exception {
        leave();
        Constructor<?> constructor = loaded.getConstructor();
        constructor.setAccessible(true);
        Consumer<Boolean> code = (Consumer<Boolean>) constructor.newInstance();
        for (int i = 0; i < warmUps; i++) {
            code.accept(false);
        }
        guest = new Thread(() -> code.accept(true), "guest");
        guest.start();
        while (guest.getState() != Thread.State.WAITING) {
            Thread.sleep(1);
        }
    }

    private static void unload() throws Exception {
        leave();
        WeakReference<Class<?>> reference = new WeakReference<>(loaded);
        loaded = null;
        while (reference.get() != null) {
            System.gc();
        }
        System.gc();
    }

    private static void readPipe() {
        try {
            Pipe.open().source().read(ByteBuffer.allocate(1));
        } catch (java.io.IOException e) {
            throw new IllegalStateException(e);
        }
    }

    private static void obey(String[] words) throws Exception {
        switch (words[0]) {
            case "load":
                loaded = new Loader().define(bytesOf(words[1]));
                break;
            case "enter":
                enter(Integer.parseInt(words[1]));
                break;
            case "redefine":
                instrumentation.redefineClasses(new ClassDefinition(loaded, bytesOf(words[1])));
                break;
            case "unload":
                unload();
                break;
            case "crowd":
                byte[] bytes = bytesOf(words[1]);
                Class<?>[] crowd = new Class<?>[ 1000 ];
                System.gc();
                for (int i = 0; i < crowd.length; i++) {
                    crowd[i] = new Loader().define(bytes);
                }
                break;
            default:
                new Thread(Changing::readPipe, "piped").start();
        }
    }

    public static void main(String[] arguments) throws Exception {
        System.out.println("READY");
        for (Scanner input = new Scanner(System.in); input.hasNextLine();) {
            obey(input.nextLine().split(" "));
            System.out.println("DONE");
        }
    }
}

/** The original. */
class GuestA implements Consumer<Boolean> {
    int apples;

    public GuestA() {}

    @Override
    public void accept(Boolean waits) {
        buyA(waits);
    }

    private void buyA(boolean waits) {
        Changing.rest(waits);
    }
}

/** Of the same sizes, with other names. */
class GuestB implements Consumer<Boolean> {
    int berries;

    public GuestB() {}

    @Override
    public void accept(Boolean waits) {
        buyB(waits);
    }

    private void buyB(boolean waits) {
        Changing.rest(waits);
    }
}

/** The same as GuestA, on other lines. */
class GuestC implements Consumer<Boolean> {
    int apples;

    public GuestC() {}

    @Override
    public void accept(Boolean waits) {
        buyA(waits);
    }

    private void buyA(boolean waits) {
        Changing.rest(waits);
    }
}
