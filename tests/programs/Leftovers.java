import io.netty.buffer.PooledByteBufAllocator;
import io.netty.buffer.UnpooledByteBufAllocator;
import java.io.BufferedReader;
import java.io.File;
import java.io.InputStreamReader;
import java.io.RandomAccessFile;
import java.lang.ref.PhantomReference;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.locks.LockSupport;
import java.util.zip.Deflater;
import java.util.zip.ZipFile;

/** Memory whose holder is hard to tell, or that has none. Each line of input is a command. */
public class Leftovers {
    static final int MIB = 1 << 20;
    static final String JAR = "/usr/share/java/netty-buffer.jar", ENTRY = "io/netty/buffer/AbstractByteBuf.class";
    static final List<Object> KEPT = new ArrayList<>(), SESSIONS = new ArrayList<>(), FRAMES = new ArrayList<>();
    static Object last;

    static native long allocate(int size);

    static class Image { final long pixels = allocate(40_000), id = 4096; }

    /** As JNA has them: in a list, each with a task that has the address too. */
    static class Watcher extends PhantomReference<Frame> {
        static Watcher first;
        final Watcher older = first;
        final Disposer task;

        Watcher(Frame frame) {
            super(frame, null);
            task = new Disposer(frame.address);
            first = this;
        }
    }

    static class Disposer {
        final long address;

        Disposer(long address) {
            this.address = address;
        }
    }

    static class Frame {
        final long address = allocate(1000);
        final Watcher watcher = new Watcher(this);
    }

    public static class Plugin {}

    static class Stuck {
        final byte[] data = new byte[30_000];

        @Override
        @SuppressWarnings({"deprecation", "removal"})
        protected void finalize() {
            while (true) LockSupport.park();
        }
    }

    static int descend(int depth, CountDownLatch arrived) {
        if (depth > 0) return descend(depth - 1, arrived) + 1;
        arrived.countDown();
        while (true) LockSupport.park();
    }

    static void startPollers() throws Exception {
        CountDownLatch arrived = new CountDownLatch(100);
        for (int i = 0; i < 100; i++) {
            Thread poller = new Thread(null, () -> descend(20_000, arrived), "poller-" + i, 8 * MIB);
            poller.setDaemon(true);
            poller.start();
        }
        arrived.await();
    }

    static void readPart(ZipFile file) throws Exception {
        file.getInputStream(file.getEntry(ENTRY)).read(new byte[100]);
    }

    static void mapSharedMemory() throws Exception {
        File file = File.createTempFile("leftovers", null, new File("/dev/shm"));
        try (RandomAccessFile opened = new RandomAccessFile(file, "rw")) {
            file.delete();
            ByteBuffer mapped = opened.getChannel().map(FileChannel.MapMode.READ_WRITE, 0, 48 * MIB);
            while (mapped.hasRemaining()) mapped.put(new byte[4096]);
            KEPT.add(mapped);
        }
    }

    static void obey(String command) throws Exception {
        URL[] here = {Leftovers.class.getProtectionDomain().getCodeSource().getLocation()};
        switch (command) {
            case "handles":
                System.loadLibrary("leftovers");
                for (int i = 0; i < 1000; i++) KEPT.add(new Image());
                for (int i = 0; i < 3000; i++) allocate(30_000);
                for (int i = 0; i < 100; i++) FRAMES.add(new Frame());
                FRAMES.subList(0, 30).clear();
                break;
            case "stacks":
                startPollers();
                break;
            case "zips":
                KEPT.add(new ZipFile(JAR));
                for (int i = 0; i < 100; i++) readPart((ZipFile) KEPT.get(0));
                for (int i = 0; i < 300; i++) readPart(new ZipFile(JAR));
                break;
            case "deflaters":
                for (int i = 0; i < 200; i++) KEPT.add(new Deflater());
                break;
            case "lose":
                for (int i = 0; i < 64; i++) UnpooledByteBufAllocator.DEFAULT.directBuffer(MIB).writeZero(MIB);
                break;
            case "keepPooled":
            case "losePooled":
                try {
                    while (true) {
                        Object buffer = PooledByteBufAllocator.DEFAULT.directBuffer(MIB);
                        if (command.equals("keepPooled")) KEPT.add(buffer);
                    }
                } catch (OutOfMemoryError full) {
                    System.gc();
                }
                break;
            case "release":
                PooledByteBufAllocator.DEFAULT.heapBuffer(MIB).release();
                break;
            case "forget":
                for (int i = 0; i < 12; i++) PooledByteBufAllocator.DEFAULT.heapBuffer(MIB);
                break;
            case "plugins":
                for (int i = 0; i < 5; i++) KEPT.add(new URLClassLoader(here, null).loadClass("Leftovers$Plugin"));
                break;
            case "sessions":
                for (int i = 0; i < 500; i++) SESSIONS.add(new int[200]);
                for (int i = 0; i < 8000; i++) last = new byte[1000];
                break;
            case "finalizers":
                for (int i = 0; i < 400; i++) new Stuck();
                System.gc();
                break;
            case "drop-direct":
                for (int i = 0; i < 19; i++) ByteBuffer.allocateDirect(MIB);
                break;
            case "share":
                mapSharedMemory();
                break;
            default:
                throw new IllegalArgumentException(command);
        }
    }

    public static void main(String[] arguments) throws Exception {
        BufferedReader input = new BufferedReader(new InputStreamReader(System.in));
        System.out.println("READY");
        for (String line; (line = input.readLine()) != null;) {
            obey(line);
            System.out.println("done");
        }
    }
}
