import java.lang.instrument.ClassDefinition;
import java.lang.instrument.Instrumentation;
import java.nio.file.Files;
import java.nio.file.Paths;

/** An agent that redefines Specimens$Triangle with the class file that its option names. */
public final class Meddler {
    public static void premain(String path, Instrumentation instrumentation) throws Exception {
        Class<?> triangle = Class.forName("Specimens$Triangle");
        instrumentation.redefineClasses(new ClassDefinition(triangle, Files.readAllBytes(Paths.get(path))));
    }
}
