/** See natives.c. */
final class Natives {
    static {
        System.load(System.getProperty("natives"));
        // Linking runs Java code under the native frame, where the JDK's agent loses a step into.
        bump(null);
        call(null);
    }

    static native int bump(Object shape);

    static native void call(Runnable task);

    static native int retransform(Class<?> type);

    static native int redefine(Class<?> type, byte[] bytes);

    static native void linger();
}
