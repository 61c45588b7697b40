import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.io.RandomAccessFile;
import java.lang.management.BufferPoolMXBean;
import java.lang.management.ManagementFactory;
import java.lang.management.MemoryPoolMXBean;
import java.lang.ref.SoftReference;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.util.ArrayList;
import java.util.List;
import java.util.zip.Deflater;
import java.util.zip.Inflater;

/** Native memory of each kind, in known amounts, beside some that has been freed. Each line of input is a command. */
public class NativeOwners {
    static final int MIB = 1 << 20;
    static final List<Object> BUFFERS = new ArrayList<>(), SLICES = new ArrayList<>(), STREAMS = new ArrayList<>(),
                              SEGMENTS = new ArrayList<>(), MAPPED = new ArrayList<>(), PLUGINS = new ArrayList<>(),
                              ARRAYS = new ArrayList<>(), SOFT = new ArrayList<>(), FREED = new ArrayList<>(),
                              SECRETS = new ArrayList<>();
    static Object unsafe;

    public static class Plugin {}

    static Object call(Object receiver, String type, String name, Object... arguments) throws Exception {
        for (Method method : Class.forName(type).getMethods()) {
            Class<?>[] types = method.getParameterTypes();
            boolean fits = method.getName().equals(name) && types.length == arguments.length;
            if (fits && (types.length == 0 || types[0] == long.class || types[0].isInstance(arguments[0])))
                return method.invoke(receiver, arguments);
        }
        throw new NoSuchMethodException(name);
    }

    static void addBuffers() throws Exception {
        for (int i = 0; i < 20; i++) BUFFERS.add(ByteBuffer.allocateDirect(MIB));
        for (int i = 0; i < 8; i++) {
            ByteBuffer whole = ByteBuffer.allocateDirect(MIB);
            SLICES.add(whole.slice());
            SLICES.add(whole.duplicate().asIntBuffer());
        }
        SOFT.add(new SoftReference<>(new Object[] {ByteBuffer.allocateDirect(2 * MIB), new byte[400_000]}));
        ByteBuffer freed = ByteBuffer.allocateDirect(5 * MIB);
        FREED.add(freed);
        if (System.getProperty("java.version").startsWith("1.8"))
            call(call(freed, "sun.nio.ch.DirectBuffer", "cleaner"), "sun.misc.Cleaner", "clean");
        else
            call(unsafe, "sun.misc.Unsafe", "invokeCleaner", freed);
        try (RandomAccessFile file = new RandomAccessFile("mapped.bin", "rw")) {
            ByteBuffer mapped = file.getChannel().map(FileChannel.MapMode.READ_WRITE, 0, 4 * MIB);
            MAPPED.add(mapped.put(new byte[4 * MIB]));
        }
    }

    static void addStreams() throws Exception {
        byte[] packed = new byte[1000];
        for (int i = 0; i < 110; i++) {
            Deflater deflater = new Deflater();
            deflater.setInput(new byte[70_000]);
            deflater.finish();
            deflater.deflate(packed);
            STREAMS.add(deflater);
            if (i >= 100) deflater.end();
        }
        for (int i = 0; i < 30; i++) {
            Inflater inflater = new Inflater();
            inflater.setInput(packed);
            inflater.inflate(new byte[100]);
            STREAMS.add(inflater);
        }
    }

    static void addSegments(String kind, long size, boolean closes) throws Exception {
        Object arena = call(null, "java.lang.foreign.Arena", kind);
        for (int i = 0; i < 2; i++) SEGMENTS.add(call(arena, "java.lang.foreign.Arena", "allocate", size, 8L));
        if (closes) call(arena, "java.lang.foreign.Arena", "close");
    }

    /** Frees every other block, so that malloc cannot give the 16 MiB back. */
    static void fragment() throws Exception {
        long[] blocks = new long[512];
        for (int i = 0; i < blocks.length; i++) {
            blocks[i] = (Long) call(unsafe, "sun.misc.Unsafe", "allocateMemory", 65536L);
            call(unsafe, "sun.misc.Unsafe", "setMemory", blocks[i], 65536L, (byte) 1);
        }
        for (int i = 0; i < blocks.length; i += 2) call(unsafe, "sun.misc.Unsafe", "freeMemory", blocks[i]);
    }

    static String describeUse() {
        long metaspace = 0, committed = 0, code = 0, direct = 0;
        for (MemoryPoolMXBean pool : ManagementFactory.getMemoryPoolMXBeans()) {
            if (pool.getName().startsWith("Code")) code += pool.getUsage().getUsed();
            if (pool.getName().equals("Metaspace")) {
                metaspace = pool.getUsage().getUsed();
                committed = pool.getUsage().getCommitted();
            }
        }
        for (BufferPoolMXBean pool : ManagementFactory.getPlatformMXBeans(BufferPoolMXBean.class)) {
            if (pool.getName().equals("direct")) direct = pool.getTotalCapacity();
        }
        return metaspace + " " + committed + " " + code + " " + direct;
    }

    static void obey(String command) throws Exception {
        if (command.equals("drop")) {
            for (int i = 0; i < 4; i++) ByteBuffer.allocateDirect(MIB);
            for (int i = 0; i < 20; i++) new Deflater().reset();
        }
        for (int i = 0; command.equals("grow") && i < 10; i++) {
            BUFFERS.add(ByteBuffer.allocateDirect(MIB));
            SECRETS.add(new byte[300_000]);
        }
        for (int i = 0; command.equals("repeat") && i < 50_000; i++) SECRETS.add(new String("hunter2".toCharArray()));
        try {
            while (command.equals("fill-direct")) BUFFERS.add(ByteBuffer.allocateDirect(MIB));
            while (command.equals("fill-heap")) ARRAYS.add(new byte[2 * MIB]);
            while (command.equals("fill-metaspace")) addPlugin();
        } catch (OutOfMemoryError full) {
            if (command.equals("fill-heap")) ARRAYS.remove(ARRAYS.size() - 1); // Leaves room to answer.
        }
    }

    static void addPlugin() throws Exception {
        URL[] here = {NativeOwners.class.getProtectionDomain().getCodeSource().getLocation()};
        PLUGINS.add(new URLClassLoader(here, null).loadClass("NativeOwners$Plugin"));
    }

    public static void main(String[] arguments) throws Exception {
        Field field = Class.forName("sun.misc.Unsafe").getDeclaredField("theUnsafe");
        field.setAccessible(true);
        unsafe = field.get(null);
        addBuffers();
        addStreams();
        if (arguments.length > 0) {
            addSegments("ofShared", 3 * MIB, false);
            addSegments("ofAuto", MIB, false);
            addSegments("global", 2 * MIB, false);
            addSegments("ofConfined", 5 * MIB, true);
        }
        for (int i = 0; i < 50; i++) addPlugin();
        for (int i = 0; i < 3; i++) ARRAYS.add(new byte[2 * MIB]);
        describeUse();
        System.gc();
        fragment();
        BufferedReader input = new BufferedReader(new InputStreamReader(System.in));
        System.out.println("READY");
        for (String line; (line = input.readLine()) != null;) {
            obey(line);
            System.out.println(line.equals("use") ? describeUse() : "done");
        }
    }
}
