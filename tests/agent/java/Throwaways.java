import java.lang.invoke.MethodHandles;
import java.lang.ref.WeakReference;
import java.lang.reflect.Array;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.nio.file.Files;
import java.nio.file.Paths;
import java.util.concurrent.locks.LockSupport;

/** Classes that are dropped at once. One writes a field of its own, and one writes the field of that name here. */
public final class Throwaways {
    public static int count;

    public static final class Namesake {
        static int count;

        static void bump() {
            count++;
        }
    }

    public static final class Writer {
        static {
            Throwaways.count++;
        }
    }

    static Class<?> hidden(byte[] bytes) throws ReflectiveOperationException {
        for (Method define : MethodHandles.Lookup.class.getMethods()) {
            if (!define.getName().equals("defineHiddenClass")) continue;
            Object options = Array.newInstance(define.getParameterTypes()[2].getComponentType(), 0);
            return ((MethodHandles.Lookup) define.invoke(MethodHandles.lookup(), bytes, true, options)).lookupClass();
        }
        Class<?> unsafe = Class.forName("sun.misc.Unsafe");
        Field instance = unsafe.getDeclaredField("theUnsafe");
        instance.setAccessible(true);
        Object type = unsafe.getMethod("defineAnonymousClass", Class.class, byte[].class, Object[].class)
                          .invoke(instance.get(null), Throwaways.class, bytes, null);
        unsafe.getMethod("ensureClassInitialized", Class.class).invoke(instance.get(null), type);
        return (Class<?>) type;
    }

    static Class<?> inOwnLoader(byte[] bytes) throws ClassNotFoundException {
        Class<?> type = new ClassLoader() {
            Class<?> define() {
                return defineClass(null, bytes, 0, bytes.length);
            }
        }.define();
        return Class.forName(type.getName(), true, type.getClassLoader());
    }

    static void awaitUnloading(String name, boolean isHidden) throws Exception {
        byte[] bytes = Files.readAllBytes(Paths.get(System.getProperty("java.class.path"), name + ".class"));
        WeakReference<Class<?>> type = new WeakReference<>(isHidden ? hidden(bytes) : inOwnLoader(bytes));
        for (System.gc(); type.get() != null; System.gc()) LockSupport.parkNanos(20_000_000);
    }

    static void run() {
        try {
            awaitUnloading("Throwaways$Namesake", true);
            awaitUnloading("Throwaways$Namesake", false);
            Subject.leaf();
            awaitUnloading("Throwaways$Writer", true);
            Subject.leaf();
            awaitUnloading("Throwaways$Writer", false);
            Subject.leaf();
        } catch (Exception e) {
            throw new IllegalStateException(e);
        }
    }
}
