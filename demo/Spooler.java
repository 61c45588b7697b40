import com.sun.jna.Library;
import com.sun.jna.Native;
import com.sun.jna.Pointer;

/** Crashes in the C library: it reads a folder through JNA, and does not check that the folder could be opened. */
public class Spooler {
    public interface LibC extends Library {
        Pointer opendir(String path);

        Pointer readdir(Pointer directory);

        int closedir(Pointer directory);
    }

    static final LibC LIBC = Native.load("c", LibC.class);

    static int countEntries(String path) {
        Pointer directory = LIBC.opendir(path);
        int count = 0;
        while (LIBC.readdir(directory) != null) count++;
        LIBC.closedir(directory);
        System.out.println(path + " has " + count + " entries");
        return count;
    }

    static void scan() {
        for (String path : new String[] {"/var/spool", "/var/spool/invoices"}) countEntries(path);
    }

    public static void main(String[] args) {
        new Thread(Spooler::scan, "scanner").start();
    }
}
