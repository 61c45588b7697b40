import java.util.concurrent.ThreadFactory;
import java.util.concurrent.atomic.AtomicInteger;

/** Threads for the programs about pools. They are virtual with -Dvirtual=true, in code that also runs on JDK 8. */
final class Crew {
    private static final boolean IS_VIRTUAL = Boolean.getBoolean("virtual");

    /** Its threads are called NAME-1, NAME-2 and so on. */
    static ThreadFactory factory(String name) {
        AtomicInteger count = new AtomicInteger();
        return task -> {
            Thread thread = IS_VIRTUAL ? virtual(task) : new Thread(task);
            thread.setName(name + "-" + count.incrementAndGet());
            thread.setDaemon(true);
            return thread;
        };
    }

    static void start(String name, int count, Stage.Action action) {
        ThreadFactory factory = factory(name);
        for (int i = 0; i < count; i++) factory.newThread(Stage.unchecked(action)).start();
    }

    /** A scene that fails must not leave the test waiting for it. */
    static void haltOnFailure() {
        Thread.setDefaultUncaughtExceptionHandler((thread, failure) -> {
            failure.printStackTrace();
            Runtime.getRuntime().halt(1);
        });
    }

    private static Thread virtual(Runnable task) {
        try {
            Object builder = Thread.class.getMethod("ofVirtual").invoke(null);
            Class<?> type = Class.forName("java.lang.Thread$Builder");
            return (Thread) type.getMethod("unstarted", Runnable.class).invoke(builder, task);
        } catch (ReflectiveOperationException e) {
            throw new IllegalStateException(e);
        }
    }
}
