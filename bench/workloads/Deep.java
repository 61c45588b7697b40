/** Recurses as deep as its argument says. */
public class Deep {
    static int descend(int n) {
        if (n == 0) return bottom();
        int below = descend(n - 1);
        return below + 1;
    }

    static int bottom() {
        return 0;
    }

    public static void main(String[] arguments) {
        System.out.println(descend(Integer.parseInt(arguments[0])));
    }
}
