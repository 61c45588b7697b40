import java.util.ArrayList;
import java.util.Collection;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;

/** Burns a core: each payment is checked against a list that has grown long. */
public class Payments {
    static final Collection<String> BLOCKED_CARDS = new ArrayList<>();

    static boolean isBlocked(String card) {
        return BLOCKED_CARDS.contains(card);
    }

    static String authorize(String card) {
        return isBlocked(card) ? "declined" : "approved";
    }

    static String cardNumber(long serial) {
        return Long.toString(4000_0000_0000_0000L + serial);
    }

    public static void main(String[] args) throws Exception {
        for (int i = 0; i < 200_000; i++) BLOCKED_CARDS.add(cardNumber(2 * i));
        ExecutorService authorizer = Executors.newSingleThreadExecutor(task -> new Thread(task, "authorizer"));
        for (long batch = 0;; batch++) {
            long start = System.nanoTime(), first = 500 * batch;
            Runnable work = () -> {
                for (long i = first; i < first + 500; i++) authorize(cardNumber(2 * i + 1));
            };
            authorizer.submit(work).get();
            long took = (System.nanoTime() - start) / 1_000_000;
            System.out.println("authorized 500 payments in " + took + " ms");
            Thread.sleep(Math.max(0, 250 - took));
        }
    }
}
