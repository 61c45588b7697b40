import java.util.ArrayList;
import java.util.List;

/** Fills the heap when told to, or with an argument holds one array that is too long for an HPROF record. */
public class Hoarder {
    static final List<Object> HOARD = new ArrayList<>();

    public static void main(String[] args) throws Exception {
        if (args.length > 0) HOARD.add(new long[540_000_000]);
        System.out.println("READY");
        while (System.in.read() >= 0) {
            while (true) HOARD.add(new int[20]);
        }
    }
}
