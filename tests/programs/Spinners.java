import com.lmax.disruptor.BusySpinWaitStrategy;
import com.lmax.disruptor.dsl.Disruptor;
import com.lmax.disruptor.dsl.ProducerType;
import java.util.concurrent.Executors;

/** A consumer that has chosen to spin while it awaits events. */
public final class Spinners {
    public static void main(String[] arguments) throws Exception {
        Disruptor<long[]> ring = new Disruptor<>(
            () -> new long[1], 64, Executors.defaultThreadFactory(), ProducerType.SINGLE, new BusySpinWaitStrategy());
        ring.handleEventsWith((event, sequence, isLast) -> event[0]++);
        ring.start();
        Stage.serve();
    }
}
