import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.reflect.Field;

/** Each line of input names a method here that ends the JVM, on a thread called "culprit". */
public class Faults {
    static {
        System.loadLibrary("faults");
    }

    static final MethodHandle GET_INT = findGetInt();
    static volatile long sink;

    static native void enterForGood(Object monitor);

    static native void block();

    static native void writeNull();

    static native void callNull();

    static native void callData();

    static native void overflowStack();

    static native void failAssertion();

    static native void raiseSignal();

    static native void divideByZero();

    static native void readCutFile();

    static native void crashOtherThread();

    static native void crashUnhandled();

    static native void measureNull();

    static native void faultInBareLeaf();

    static native void mapLibrariesAgain();

    static native void blockAtExit();

    static void exitSlowly() {
        blockAtExit();
        System.exit(0);
    }

    static native long page();

    static MethodHandle findGetInt() {
        try {
            Class<?> unsafe = Class.forName("sun.misc.Unsafe");
            Field instance = unsafe.getDeclaredField("theUnsafe");
            instance.setAccessible(true);
            return MethodHandles.lookup()
                .findVirtual(unsafe, "getInt", MethodType.methodType(int.class, long.class))
                .bindTo(instance.get(null));
        } catch (ReflectiveOperationException e) {
            throw new IllegalStateException(e);
        }
    }

    static int peek(long address) throws Throwable {
        return (int) GET_INT.invokeExact(address);
    }

    /** With -Xbatch, the read that faults is an instruction of the compiled peek(). */
    static void peekCompiled() throws Throwable {
        long page = page();
        for (int i = 0; i < 20_000; i++) sink += peek(page);
        sink += peek(0xdead0000000L);
    }

    static void notifyUnowned() {
        new Object().notify();
    }

    static void throughCallback() {
        Natives.callBack(Faults::writeNull);
    }

    static void onVirtualThread() throws Exception {
        Runnable task = () -> {
            Thread.currentThread().setName("virtual culprit");
            writeNull();
        };
        ((Thread) Thread.class.getMethod("startVirtualThread", Runnable.class).invoke(null, task)).join();
    }

    public static void main(String[] args) throws Exception {
        Stage.start("culprit", () -> Troubles.play(Faults.class, args)).join();
    }
}
