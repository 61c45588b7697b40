import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.util.Arrays;

/** Greets what it reads, fails, or runs a command as a build tool would. */
public class Greeter {
    static int greetings;

    static void greet(String name) {
        String greeting = "hello " + name;
        greetings++; // greet
        System.out.println(greeting);
    }

    public static void main(String[] arguments) throws Exception {
        if (arguments[0].equals("run")) {
            new ProcessBuilder(Arrays.copyOfRange(arguments, 1, arguments.length)).inheritIO().start().waitFor();
            greet("parent");
        } else if (arguments[0].equals("read")) {
            greet(new BufferedReader(new InputStreamReader(System.in)).readLine());
        } else if (arguments[0].equals("converse")) {
            System.out.println("polling");
            while (System.in.available() == 0) {
                Thread.sleep(10);
            }
            greet(System.console().readLine());
            greet(new String(System.console().readPassword("password? ")).length() + " letters");
            greet("end " + System.in.read());
            greet(System.console().readLine("again? "));
        } else {
            try {
                Integer.parseInt(arguments[0]);
            } catch (NumberFormatException expected) {
                greet(arguments[0]);
            }
        }
        if (arguments[0].equals("fail")) {
            throw new IllegalStateException("on purpose"); // throw
        }
    }
}
