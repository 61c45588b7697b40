/** Calls that pass through JNI. */
final class Natives {
    static {
        System.loadLibrary("natives");
    }

    static native void callBack(Runnable task);

    synchronized native void callBackSynchronized(Runnable task);

    static native void callBackHolding(Object lock, Runnable task);

    static native void lockMutex(int index);

    static native void callBackInMutex(int index, Runnable task);

    static native int twice(int value);

    static native void keepGlobally(Object object);
}
