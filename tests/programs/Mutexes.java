import java.util.concurrent.CountDownLatch;

/** Threads that wait for the mutexes of a JNI library. Each argument names a method here. */
public class Mutexes {
    static void holding(int mutex, Stage.Action action) {
        Natives.callBackInMutex(mutex, Stage.unchecked(action));
    }

    static void cross(String name, int first, int second, CountDownLatch both) {
        Crew.start(name, 1, () -> holding(first, () -> {
            Stage.meet(both);
            Natives.lockMutex(second);
        }));
    }

    static void crossed() {
        CountDownLatch both = new CountDownLatch(2);
        cross("left", 0, 4, both);
        cross("right", 4, 0, both);
    }

    static void withMonitor() {
        CountDownLatch both = new CountDownLatch(2);
        Object monitor = new Object();
        Crew.start("caller", 1, () -> {
            synchronized (monitor) {
                Stage.meet(both);
                Natives.lockMutex(1);
    }
});
Crew.start("callback", 1, () -> holding(1, () -> {
    Stage.meet(both);
    synchronized (monitor) {
        monitor.notify();
    }
}));
}

static void abandoned() throws InterruptedException {
    Stage.start("careless", () -> Natives.lockMutex(2)).join();
    Crew.start("latecomer", 1, () -> Natives.lockMutex(2));
}

static void kept() throws InterruptedException {
    Stage.start("keeper", Thread.State.WAITING, () -> holding(5, Stage::parkForever));
    Crew.start("asker", 1, () -> Natives.lockMutex(5));
}

static void takeTurns(int mutex, int threads, long millis) {
    Crew.start("turner", threads, () -> {
        for (;; Thread.sleep(1)) holding(mutex, () -> Thread.sleep(millis));
    });
}

static void healthy() {
    takeTurns(3, 12, 2);
    takeTurns(6, 3, 3000);
}

public static void main(String[] args) throws Exception {
    Crew.haltOnFailure();
    for (String scene : args) Mutexes.class.getDeclaredMethod(scene).invoke(null);
    Stage.serve();
}
}
