/** Hot-swapped and patched by changing the digit in its text. */
final class Swapped {
    static String inner(int argument) {
        Subject.progress++;
        return "version-1 " + argument;
    }

    static String outer(int argument) {
        String result = inner(argument + 1);
        return result;
    }
}
