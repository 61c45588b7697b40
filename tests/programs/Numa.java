import java.io.FileWriter;
import java.io.IOException;
import java.io.Writer;
import java.util.ArrayList;
import java.util.List;

/** Allocates on both nodes of two_nodes.c, and leaves collected objects lying above the first node's top. */
public class Numa {
    static class Gone { long value; }

    static class Kept { long[] load = new long[125]; }

    private static final List<Object> KEPT = new ArrayList<>();
    private static volatile Object sink;

    private static void moveToNode(int node) throws IOException {
        try (Writer name = new FileWriter("/proc/thread-self/comm")) {
            name.write("node" + node);
        }
    }

    private static void keep(int count) {
        for (int i = 0; i < count; i++) KEPT.add(new Kept());
    }

    private static void leaveGap() throws IOException {
        moveToNode(0);
        for (int i = 0; i < 300000; i++) sink = new Gone();
        sink = null;
        System.gc();
        keep(500);
        moveToNode(1);
        keep(1500);
    }

    /** More lives than the old generation and the first node hold together, so compacting fills that node. */
    private static void crowd() throws IOException {
        moveToNode(0);
        keep(17000);
        moveToNode(1);
        keep(16000);
        System.gc();
        keep(2000);
    }

    public static void main(String[] arguments) throws Exception {
        if (arguments[0].equals("crowd"))
            crowd();
        else
            leaveGap();
        Stage.serve();
    }
}
