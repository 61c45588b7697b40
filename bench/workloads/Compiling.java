import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import javax.tools.ToolProvider;

/** {@code Compiling SOURCE...} runs javac on the sources again and again. It says READY once the JIT has seen it. */
public class Compiling {
    public static void main(String[] args) throws IOException {
        List<String> arguments =
            new ArrayList<>(List.of("-d", Files.createTempDirectory(Path.of("."), "out").toString()));
        arguments.addAll(List.of(args));
        for (int round = 1;; round++) {
            ByteArrayOutputStream errors = new ByteArrayOutputStream();
            if (ToolProvider.getSystemJavaCompiler().run(null, null, errors, arguments.toArray(String[] ::new)) != 0)
                throw new IllegalStateException(errors.toString());
            if (round == 10) System.out.println("READY");
        }
    }
}
