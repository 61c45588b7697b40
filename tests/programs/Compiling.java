import javax.tools.ToolProvider;

/** Runs javac with its arguments, and stays. */
public class Compiling {
    public static void main(String[] arguments) throws Exception {
        if (ToolProvider.getSystemJavaCompiler().run(null, null, null, arguments) != 0) return;
        System.out.println("READY");
        System.in.read();
    }
}
