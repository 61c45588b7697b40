/** Gets a source map that joins its lines in pairs. The map depends on the line numbers here. */
final class Mapped {
    static final String ATTRIBUTE = "SourceDebugExtension";

    static void run() {
        Subject.progress = 1;
        Subject.progress = 2;
        Subject.progress = 3;
        Subject.progress = 4;
    }
}
