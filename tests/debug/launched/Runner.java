import java.lang.reflect.InvocationTargetException;

/** Runs a method by reflection, as the launchers of other languages do. */
public final class Runner {
    static final RuntimeException FAILURE = new IllegalStateException();

    public static void work() {
        throw FAILURE;
    }

    public static void main(String[] arguments) throws Throwable {
        for (int round = 0; round < 2; round++) {
            try {
                Runner.class.getMethod("work").invoke(null);
            } catch (InvocationTargetException e) {
                if (round == 1) throw arguments[0].equals("bare") ? e.getCause() : new Error(e);
            }
        }
    }
}
