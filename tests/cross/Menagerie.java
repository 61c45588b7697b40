import static java.lang.Thread.State.WAITING;

/** VirtualZoo and Upcalls in one JVM, since an emulated one is slow to start. */
public class Menagerie {
    public static void main(String[] args) throws Exception {
        Stage.start("sorter", WAITING, () -> Upcalls.sortWith("outerCompare"));
        VirtualZoo.start("virtual sorter", WAITING, () -> Upcalls.sortWith("outerCompare"));
        VirtualZoo.main(args);
    }
}
