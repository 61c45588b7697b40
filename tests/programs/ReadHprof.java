import java.io.File;
import java.io.PrintStream;
import java.util.Arrays;
import java.util.List;
import java.util.TreeMap;
import org.graalvm.visualvm.lib.jfluid.heap.FieldValue;
import org.graalvm.visualvm.lib.jfluid.heap.GCRoot;
import org.graalvm.visualvm.lib.jfluid.heap.Heap;
import org.graalvm.visualvm.lib.jfluid.heap.HeapFactory;
import org.graalvm.visualvm.lib.jfluid.heap.Instance;
import org.graalvm.visualvm.lib.jfluid.heap.JavaClass;
import org.graalvm.visualvm.lib.jfluid.heap.JavaFrameGCRoot;
import org.graalvm.visualvm.lib.jfluid.heap.ObjectArrayInstance;
import org.graalvm.visualvm.lib.jfluid.heap.ObjectFieldValue;
import org.graalvm.visualvm.lib.jfluid.heap.PrimitiveArrayInstance;
import org.graalvm.visualvm.lib.jfluid.heap.ThreadObjectGCRoot;

/**
 * Reads HPROF files with VisualVM's library. Arguments: "list", "sizes" or "retained", and the files. Writes FILE.txt
 * for each.
 */
public class ReadHprof {
    static String fields(List<FieldValue> values) {
        TreeMap<String, String> sorted = new TreeMap<>();
        for (FieldValue value : values) {
            String name = value.getField().getName();
            if (!name.startsWith("<") && !name.equals("init_lock"))
                sorted.put(value.getField().getDeclaringClass().getName() + "." + name, value.getValue());
        }
        return Integer.toHexString(sorted.toString().hashCode());
    }

    static String content(Instance instance) {
        if (instance instanceof PrimitiveArrayInstance array) {
            return array.getLength() + (array.getLength() > 1_000_000 ? "" : ":" + array.getValues().hashCode());
        }
        if (!(instance instanceof ObjectArrayInstance array)) return fields(instance.getFieldValues());
        long hash = 0;
        for (Instance element : array.getValues()) hash = hash * 31 + (element == null ? 0 : element.getInstanceId());
        return array.getLength() + ":" + hash;
    }

    static void list(Heap heap, PrintStream out) {
        for (JavaClass type : heap.getAllClasses()) {
            String parent = type.getSuperClass() == null ? "" : type.getSuperClass().getName();
            out.println("class\t" + type.getName() + "\t" + type.getJavaClassId() + "\t" + parent + "\t"
                + fields(type.getStaticFieldValues()));
        }
        heap.getAllInstancesIterator().forEachRemaining(instance
            -> out.println("object\t" + instance.getJavaClass().getName() + "\t" + instance.getInstanceId() + "\t"
                + content(instance)));
        for (GCRoot root : heap.getGCRoots()) {
            if (root.getInstance() == null) continue;
            String detail = root.getKind();
            if (root instanceof ThreadObjectGCRoot thread) detail = Arrays.toString(thread.getStackTrace());
            if (root instanceof JavaFrameGCRoot frame && frame.getFrameNumber() >= 0) {
                detail = frame.getThreadGCRoot().getStackTrace()[frame.getFrameNumber()].getMethodName();
            }
            out.println("root\t" + root.getInstance().getJavaClass().getName() + "\t"
                + root.getInstance().getInstanceId() + "\t" + detail);
        }
    }

    static void sizes(Heap heap, PrintStream out) {
        for (JavaClass type : heap.getAllClasses()) {
            if (type.getInstancesCount() > 0)
                out.println(
                    "class\t" + type.getName() + "\t" + type.getInstancesCount() + "\t" + type.getAllInstancesSize());
        }
        for (FieldValue value : heap.getJavaClassByName("Leaks").getStaticFieldValues()) {
            if (value instanceof ObjectFieldValue field && field.getInstance() != null)
                out.println("static\t" + field.getField().getName() + "\t" + field.getInstance().getInstanceId() + "\t"
                    + field.getInstance().getRetainedSize());
        }
    }

    public static void main(String[] args) throws Exception {
        for (int i = 1; i < args.length; i++) {
            Heap heap = HeapFactory.createHeap(new File(args[i]));
            try (PrintStream out = new PrintStream(
                     new java.io.BufferedOutputStream(new java.io.FileOutputStream(args[i] + ".txt")))) {
                if (args[0].equals("list"))
                    list(heap, out);
                else if (args[0].equals("sizes"))
                    sizes(heap, out);
                else
                    for (Instance instance : heap.getBiggestObjectsByRetainedSize(10))
                        out.println(instance.getInstanceId() + "\t" + instance.getRetainedSize());
            }
        }
    }
}
