import java.lang.instrument.ClassDefinition;
import java.lang.instrument.Instrumentation;
import java.nio.file.Files;
import java.nio.file.Paths;
import java.util.concurrent.ThreadFactory;

/** Its own agent changes it as it runs. Its second version has the text of the comments that start with a plus. */
public class Patched {
    static Instrumentation instrumentation;
    static volatile boolean done;

    static class Scale {
        static int total;

        static int weigh(int grams) {
            /*+ long began = System.nanoTime(); String probe = "" + began; +*/
            String label = "parcel " + grams; // @label
            int doubled = 2 * grams; // @doubled
            /*+ probe.length(); +*/ total += doubled; // @total
            return label.length(); // @result
        }

        static void patchWhileRunning() throws Exception {
            /*+ total += 0; +*/
            patch(true);
            weigh(6); // @old
        }
    }

    public static void premain(String options, Instrumentation given) {
        instrumentation = given;
    }

    static void patch(boolean isSecond) throws Exception {
        String folder = System.getProperty(isSecond ? "second" : "first");
        byte[] bytes = Files.readAllBytes(Paths.get(folder, "Patched$Scale.class"));
        instrumentation.redefineClasses(new ClassDefinition(Scale.class, bytes));
    }

    static void instrumented() throws Exception {
        Scale.weigh(1);
        instrumentation.retransformClasses(Scale.class, Patched.class, Thread.class); // @retransform
        Scale.weigh(2);
        patch(true); // @patch
        Scale.weigh(3); // @third
        Scale.weigh(4);
        patch(false);
        Scale.weigh(5);
    }

    static void running() throws Exception {
        Scale.patchWhileRunning();
        Scale.patchWhileRunning();
    }

    static void nativeAgent() throws InterruptedException {
        Scale.weigh(1);
        Natives.retransform(Scale.class);
        for (int grams = 2; !done; grams++) {
            Scale.weigh(grams);
            Thread.sleep(20);
        }
        Natives.retransform(Scale.class);
    }

    static void failing() throws Exception {
        instrumentation.retransformClasses(Thread.class);
        throw new IllegalStateException("broken");
    }

    public static void main(String[] scene) throws Exception {
        ThreadFactory threads = Thread::new;
        if (Boolean.getBoolean("virtual")) {
            Object builder = Thread.class.getMethod("ofVirtual").invoke(null);
            threads = (ThreadFactory) Class.forName("java.lang.Thread$Builder").getMethod("factory").invoke(builder);
        }
        Thread worker = threads.newThread(() -> {
            try {
                Patched.class.getDeclaredMethod(scene[0]).invoke(null);
            } catch (ReflectiveOperationException e) {
                throw new IllegalStateException(e);
            }
        });
        worker.start();
        worker.join();
    }
}
