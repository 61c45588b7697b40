package books;

/** The tests of hot swap compile this again with another word. */
final class Greeter {
    static String greet() {
        return "hello"; // greet
    }
}
