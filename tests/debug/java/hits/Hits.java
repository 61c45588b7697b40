package hits;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.locks.ReentrantLock;
import java.util.concurrent.locks.StampedLock;
import java.util.function.IntSupplier;

/** Scenes in which a condition could do harm, or take one variable for another. */
public final class Hits {
    static int texts;
    static int count = 1;
    static List<String> earlyNames = new ArrayList<>();
    int field = 5;

    enum Color { RED, BLUE }

    static final class Order {
        final int id;

        Order(int id) {
            this.id = id;
        }

        @Override
        public String toString() {
            texts++;
            return "order " + id;
        }
    }

    static final class Never {
        static final Object ONLY = new Object();
        static int level = 3;
    }

    static final class Early { static final int SIZE = sized(earlyNames); }

    static int sized(List<String> names) {
        return names.size(); // @sized
    }

    static void take(Object item, Integer box, String name) {} // @take

    static void loading() {
        List<Object> items = new ArrayList<>();
        take(null, 7, "first");
        items.add(new Order(1));
        items.add(Color.RED);
        items.add(Color.BLUE);
        take(items.get(0), 1000, "second");
        take(Order.class, 7, "third");
        System.out.println("texts " + texts + " size " + Early.SIZE);
    }

    static final class Account {
        int balance = 10;

        synchronized int balance() {
            return balance;
        }

        synchronized void pay(Account other) {
            balance++; // @pay
        }
    }

    static Thread start(Runnable work) {
        Thread thread = new Thread(work);
        thread.start();
        return thread;
    }

    static void payments() throws InterruptedException {
        Account a = new Account();
        Account b = new Account();
        Thread other = start(() -> {
            for (int i = 0; i < 20; i++) b.pay(a);
        });
        for (int i = 0; i < 20; i++) a.pay(b);
        other.join();
        System.out.println("paid " + (a.balance + b.balance));
    }

    static final ReentrantLock SHARED = new ReentrantLock();
    static volatile boolean isAsked;

    static int borrowed() {
        isAsked = true;
        SHARED.lock();
        SHARED.unlock();
        return 42;
    }

    /** The lock's owner lets it go only after a call has begun to want it. */
    static void lending() throws InterruptedException {
        CountDownLatch isHeld = new CountDownLatch(1);
        start(() -> {
            SHARED.lock();
            isHeld.countDown();
            while (!isAsked) Thread.yield();
            SHARED.unlock();
        });
        isHeld.await();
        System.out.println("lent"); // @lent
    }

    static final StampedLock STAMPED = new StampedLock();

    static int exclusive() {
        STAMPED.unlockWrite(STAMPED.writeLock());
        return 1;
    }

    /** The lock must still work for a thread that queues behind what the call has left. */
    static void reentry() throws InterruptedException {
        long stamp = STAMPED.writeLock();
        for (int i = 0; i < 3; i++) {
            count++; // @reentry
        }
        Thread next = start(Hits::exclusive);
        while (next.getState() != Thread.State.WAITING) Thread.yield();
        STAMPED.unlockWrite(stamp);
        next.join();
        System.out.println("interrupted " + Thread.interrupted());
    }

    static final CountDownLatch OPENED = new CountDownLatch(1);

    static int opened() throws InterruptedException {
        isAsked = true;
        OPENED.await();
        return 1;
    }

    static void pass(int round) {} // @pass

    /** The other thread's call ends only when this one has passed the same place. */
    static void waiting() throws InterruptedException {
        Thread other = start(() -> pass(0));
        while (!isAsked) Thread.yield();
        pass(1);
        OPENED.countDown();
        other.join();
        System.out.println("waited");
    }

    void captures(int limit, int low, int count) {
        // clang-format off
        IntSupplier one = new IntSupplier() { public int getAsInt() { int x = limit - low; // @anonymous
            return x + field; } }; // @inside
        IntSupplier two = new IntSupplier() { int seen = low; public int getAsInt() { return seen; } }; // @fields
        class Local {
            int sum = limit; // @initializer

            Local() { this(low); } // @delegating

            Local(int more) { // @constructor
                sum += more + field;
            }
        }
        // clang-format on
        IntSupplier three = () -> {
            return limit; // @lambda
        };
        System.out.println(one.getAsInt() + two.getAsInt() + new Local().sum + three.getAsInt());
    }

    static void hidden() {
        int count = 20;
        System.out.println(count); // @hidden
    }

    static void bare() {
        System.out.println(count); // @bare
    }

    static void play(String scene) throws InterruptedException {
        switch (scene) {
            case "loading":
                loading();
                break;
            case "payments":
                payments();
                break;
            case "lending":
                lending();
                break;
            case "reentry":
                reentry();
                break;
            case "waiting":
                waiting();
                break;
            case "captures":
                new Hits().captures(3, 2, 9);
                break;
            default:
                hidden();
                bare();
        }
    }

    public static void main(String[] scenes) throws Exception {
        Runnable all = () -> {
            try {
                for (String scene : scenes) play(scene);
            } catch (InterruptedException e) {
                throw new IllegalStateException(e);
            }
        };
        if (Boolean.getBoolean("virtual")) {
            ((Thread) Thread.class.getMethod("startVirtualThread", Runnable.class).invoke(null, all)).join();
        } else {
            all.run();
        }
    }
}
