import org.mockito.Mockito;

/** An inline spy makes Mockito attach an agent, and rewrite every method of the class. */
public class Spied {
    static final class Scale {
        int total;

        int weigh(int grams) {
            String label = "parcel " + grams; // @first
            int doubled = 2 * grams;
            total += doubled; // @total
            return label.length();
        }

        Scale spy() {
            Scale spy = Mockito.spy(this); // @spy
            return spy;
        }
    }

    public static void main(String[] arguments) {
        Scale scale = new Scale();
        scale.weigh(1);
        (arguments.length > 0 ? scale.spy() : Mockito.spy(scale)).weigh(2);
        scale.weigh(3);
    }
}
