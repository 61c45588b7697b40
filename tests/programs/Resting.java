/** A JVM that does nothing until it is asked to. */
public class Resting {
    public static void main(String[] arguments) throws Exception {
        Stage.start("parked", Thread.State.WAITING, Stage::parkForever);
        Stage.serve();
    }
}
