import static java.lang.foreign.ValueLayout.ADDRESS;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;

/** Threads at rest inside a qsort comparator that was called from inside another. */
public class Upcalls {
    static final Linker LINKER = Linker.nativeLinker();
    static final FunctionDescriptor COMPARATOR = FunctionDescriptor.of(JAVA_INT, ADDRESS, ADDRESS);
    static final MethodHandle QSORT = LINKER.downcallHandle(LINKER.defaultLookup().find("qsort").orElseThrow(),
        FunctionDescriptor.ofVoid(ADDRESS, JAVA_LONG, JAVA_LONG, ADDRESS));

    static void sortWith(String comparator) {
        try {
            MethodHandle target =
                MethodHandles.lookup().findStatic(Upcalls.class, comparator, COMPARATOR.toMethodType());
            MemorySegment stub = LINKER.upcallStub(target, COMPARATOR, Arena.global());
            QSORT.invokeExact(Arena.global().allocate(8), 2L, 4L, stub);
        } catch (Throwable e) {
            throw new IllegalStateException(e);
        }
    }

    static int outerCompare(MemorySegment a, MemorySegment b) {
        sortWith("innerCompare");
        return 0;
    }

    static int innerCompare(MemorySegment a, MemorySegment b) {
        Stage.parkForever();
        return 0;
    }

    public static void main(String[] args) throws Exception {
        Stage.start("sorter", Thread.State.WAITING, () -> sortWith("outerCompare"));
        Stage.await(
            Thread.ofVirtual().name("virtual sorter").start(() -> sortWith("outerCompare")), Thread.State.WAITING);
        Stage.serve();
    }
}
