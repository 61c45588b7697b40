/** Loads those of the classes in its arguments that this JDK has. */
public class Loads {
    public static void main(String[] names) throws Exception {
        int missing = 0;
        for (String name : names) {
            try {
                Class.forName(name, false, null);
            } catch (ClassNotFoundException absent) {
                missing++;
            }
        }
        System.out.println(missing + " are missing");
        System.out.println("READY");
        System.in.read();
    }
}
