import com.sun.jna.Pointer;

public final class Natives {
    public static void main(String[] arguments) {
        System.out.println(Pointer.createConstant(5L));
    }
}
