/** Stands for a monitoring agent: system code under system=Monitoring. */
final class Monitoring {
    static volatile int count;

    static void around(Runnable task) {
        count++;
        task.run();
        count++;
    }

    static void busy() {
        for (int i = 0; i < 50; i++) count++;
    }

    static void stay() {
        for (;;) count++;
    }
}
