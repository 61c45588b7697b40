/** Ends up with one allocation buffer, which is followed by an array that was too large for it. */
public class Spaced {
    static Object small, large;

    public static void main(String[] args) throws Exception {
        byte[] ready = "READY\n".getBytes();
        System.out.flush();
        System.gc();
        small = new int[5];
        large = new int[500_000];
        System.out.write(ready);
        System.in.read();
    }
}
