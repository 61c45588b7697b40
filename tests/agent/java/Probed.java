import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Paths;

/** Another agent changes it as it runs. Its second version has the text of the comments that start with a plus. */
final class Probed {
    static int total;

    static int weigh(int grams) {
        /*+ long began = System.nanoTime(), calls = Subject.progress++; String probe = "" + began + calls; +*/
        String label = "parcel " + grams;
        int doubled = 2 * grams;
        /*+ Subject.kept = probe; +*/ total += doubled;
        return label.length();
    }

    static void patch(String folder) throws IOException {
        byte[] bytes = Files.readAllBytes(Paths.get(System.getProperty("java.class.path"), folder, "Probed.class"));
        if (Natives.redefine(Probed.class, bytes) != 0) throw new IllegalStateException("not redefined");
    }

    static void run() {
        try {
            weigh(1);
            if (Natives.retransform(Probed.class) != 0) throw new IllegalStateException("not retransformed");
            weigh(2);
            patch("patched");
            weigh(3);
            weigh(4);
            patch(".");
            weigh(5);
        } catch (IOException e) {
            throw new IllegalStateException(e);
        }
    }
}
