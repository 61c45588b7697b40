import java.io.File;
import java.io.RandomAccessFile;
import java.nio.MappedByteBuffer;
import java.nio.channels.FileChannel;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** Holds known values, and then has its shared memory evicted. Each argument is a folder to map a deleted file from. */
public class Evicted {
    static class Link { Link next; }

    static final long[] SEVENS = new long[1 << 20];
    static final List<MappedByteBuffer> MAPPED = new ArrayList<>();
    static Link chain;

    private static native void evict();

    private static void mapDeletedFile(String folder) throws Exception {
        File path = File.createTempFile("data", null, new File(folder));
        try (RandomAccessFile file = new RandomAccessFile(path, "rw")) {
            MappedByteBuffer bytes = file.getChannel().map(FileChannel.MapMode.READ_WRITE, 0, 4 << 20);
            bytes.put((byte) 7);
            MAPPED.add(bytes);
        } finally {
            path.delete();
        }
    }

    public static void main(String[] arguments) throws Exception {
        System.loadLibrary("evict");
        Arrays.fill(SEVENS, 7);
        for (int i = 0; i < 100000; i++) {
            Link link = new Link();
            link.next = chain;
            chain = link;
        }
        for (String folder : arguments) mapDeletedFile(folder);
        System.gc();
        evict();
        Stage.serve();
    }
}
