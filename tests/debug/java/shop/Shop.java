package shop;

import java.lang.ref.ReferenceQueue;
import java.lang.ref.WeakReference;
import java.lang.reflect.Field;
import java.net.URL;
import java.net.URLClassLoader;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Consumer;
import java.util.function.IntUnaryOperator;

/** What the tests debug. Each argument runs a scene. A comment that starts with an at sign names its line. */
public class Shop {
    enum Size { SMALL, LARGE }

    static final class Item {
        final String name;
        int price;

        Item(String name, int price) {
            this.name = name; // @construct
            this.price = price;
        }
    }

    static final class Late {
        static int calls;

        static int twice(int x) {
            return 2 * x; // @late
        }
    }

    static final Object GATE = new Object();
    static final ReentrantLock TILL = new ReentrantLock();
    static volatile boolean isOpen = true;
    static volatile long ticks;
    static int sales;

    static int add(int a, int b) { // @signature
        int sum = a + b; // @add
        return sum; // @added
    }

    static String add(String a, List<String> more) {
        return a + more.size(); // @addText
    }

    static int total(List<Item> items) {
        int sum = 0; // @total
        for (int i = 0; i < items.size(); i++) { // @loop
            sum = add(sum, items.get(i).price); // @body
        }
        // @blank
        return sum; // @summed
    }

    static int depth(int n) {
        return n == 0 ? 0 : 1 + depth(n - 1); // @recursion
    }

    static String greeting() {
        return "old"; // @greeting
    }

    static void values() {
        List<Item> items = new ArrayList<>(Arrays.asList(new Item("tea", 3), new Item("cake", 4), new Item("jam", 5)));
        Map<String, Integer> stock = new HashMap<>();
        stock.put("tea", 7);
        int[] many = new int[250];
        many[249] = 9;
        String odd = "caf\u00e9 \u001b[31m\ud83d\ude00";
        Size size = Size.LARGE;
        byte small = -3;
        float ratio = 0.5f;
        int sum = total(items); // @values
        System.out.println("sum " + sum + " " + add(odd, Arrays.asList()).length() + size + small + ratio); // @print
    }

    static void nested() {
        IntUnaryOperator lambda = x -> {
            return x + 1; // @lambda
        };
        IntUnaryOperator anonymous = new IntUnaryOperator() {
            @Override
            public int applyAsInt(int x) {
                return x + 2; // @anonymous
            }
        };
        sales = Second.negate(Late.twice(anonymous.applyAsInt(lambda.applyAsInt(depth(3))))); // @nested
    }

    static void hit(int i) {
        sales += i; // @hit
    }

    static void hits() {
        for (int i = 0; i < 3000; i++) hit(i);
    }

    static void prices() {
        Item first = new Item("first", 1), second = new Item("second", 2);
        first.price = 10; // @prices
        second.price = 20; // @secondPrice
        sales = first.price; // @sale
    }

    static void guarded(boolean fails) {
        try {
            if (fails) throw new IllegalStateException("sold out"); // @throw
        } finally {
            sales++; // @finally
        }
    }

    static void failures() {
        guarded(false);
        try {
            guarded(true);
        } catch (IllegalStateException expected) {
            sales--;
        }
    }

    static void swap() {
        System.out.println(greeting());
        System.out.println(greeting()); // @swap
    }

    static Thread start(String name, Runnable work) throws ReflectiveOperationException {
        Thread thread = new Thread(work);
        thread.setDaemon(true);
        if (Boolean.getBoolean("virtual")) {
            Object builder = Thread.class.getMethod("ofVirtual").invoke(null);
            Class<?> type = Class.forName("java.lang.Thread$Builder");
            thread = (Thread) type.getMethod("unstarted", Runnable.class).invoke(builder, work);
        }
        thread.setName(name);
        thread.start();
        return thread;
    }

    static void await(Thread thread, Thread.State state) {
        while (thread.getState() != state) Thread.yield();
    }

    static void rest(int number) {
        while (isOpen) LockSupport.park(); // @rest
    }

    static void crowd() throws ReflectiveOperationException {
        List<Thread> threads = new ArrayList<>();
        for (int i = 0; i < 120; i++) {
            int number = i;
            threads.add(start("guest " + i, () -> rest(number)));
        }
        for (Thread thread : threads) await(thread, Thread.State.WAITING);
        sales = threads.size(); // @crowd
    }

    static void birth() throws Exception {
        await(start("guest", () -> rest(0)), Thread.State.WAITING);
        ThreadLocal<String> heirloom = new Heirloom();
        heirloom.set("ring");
        start("heir", heirloom::get).join();
        heirloom.remove(); // @born
    }

    static void birthInThread() throws Exception {
        FutureTask<Void> task = new FutureTask<>(() -> {
            birth();
            return null;
        });
        start("parent", task);
        task.get();
    }

    static void births() throws Exception {
        await(start("guest", () -> rest(0)), Thread.State.WAITING);
        System.out.println("READY");
        for (List<Thread> brood = new ArrayList<>();; brood.clear()) {
            for (int i = 0; i < 50; i++) brood.add(start("heir", () -> ticks++));
            for (Thread thread : brood) thread.join();
        }
    }

    static int giveWay(int left) {
        if (left == 0) {
            sales++; // @giveWay
        }
        Thread.yield();
        return left;
    }

    static int takeTurn(int left) {
        return giveWay(left) + 1;
    }

    static int takeRound(int left) {
        return takeTurn(left) + 1;
    }

    /** The callers are compiled by the last turn. */
    static void turns() throws Exception {
        start("player", () -> {
            for (int left = 20_000; left >= 0; left--) takeRound(left);
        }).join();
    }

    /** At each stop, the JDK's Reference Handler is busy with the queue. */
    static void sweep() {
        for (int round = 0; round < 5; round++) {
            ReferenceQueue<Object> queue = new ReferenceQueue<>();
            List<Object> references = new ArrayList<>();
            for (int i = 0; i < 100_000; i++) references.add(new WeakReference<>(new Object(), queue));
            System.gc();
            while (queue.poll() == null) Thread.yield();
            sales = references.size(); // @swept
        }
    }

    static void errand() throws Exception {
        start("runner", () -> {
            sales++; // @errand
        }).join();
        hit(0);
    }

    static void spin() throws Exception {
        await(start("guest", () -> rest(0)), Thread.State.WAITING);
        start("spinner", () -> {
            while (isOpen) ticks++;
        });
        while (ticks == 0) Thread.yield();
        hit(0);
    }

    static void race() throws Exception {
        CountDownLatch go = new CountDownLatch(1);
        List<Thread> threads = new ArrayList<>();
        for (int i = 0; i < 4; i++) {
            int number = i;
            threads.add(start("runner " + i, () -> {
                while (go.getCount() > 0) Thread.yield();
                hit(number);
            }));
        }
        go.countDown();
        for (Thread thread : threads) thread.join();
    }

    static void enter() {
        synchronized (GATE) {
            sales++;
        }
    }

    static void locks() throws ReflectiveOperationException {
        TILL.lock();
        synchronized (GATE) {
            await(start("at gate", Shop::enter), Thread.State.BLOCKED);
            await(start("at till", TILL::lock), Thread.State.WAITING);
            sales++; // @locks
        }
    }

    /** Returns only once the ticking thread has run. */
    static long awaitTick() {
        long seen = ticks;
        while (ticks == seen) Thread.yield();
        return seen;
    }

    static long awaitTick(String marker) throws java.io.IOException {
        new java.io.File(marker).createNewFile();
        return awaitTick();
    }

    static boolean stall() {
        rest(0);
        return true;
    }

    static void tick() {
        while (isOpen) {
            ticks++; // @tick
            LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(2));
        }
    }

    static void serve() throws Exception {
        Thread ticker = start("ticker", Shop::tick);
        awaitTick();
        System.out.println("READY"); // @serve
        ticker.join();
        System.out.println("closed");
    }

    static void echo() throws java.io.IOException {
        System.out.println("read " + (char) System.in.read());
        System.err.print("no end");
    }

    static void tasks() throws Exception {
        new FutureTask<>(() -> Integer.parseInt("x")).run();
        start("doomed", () -> guarded(true)).join();
    }

    /** Two applications of one server, each with classes of its own. Only the first has loaded Late. */
    static void neighbours() throws Exception {
        URL[] path = {Shop.class.getProtectionDomain().getCodeSource().getLocation()};
        try (URLClassLoader first = new URLClassLoader(path, null);
             URLClassLoader next = new URLClassLoader(path, null)) {
            Field calls = Class.forName("shop.Shop$Late", true, first).getDeclaredField("calls");
            calls.setAccessible(true);
            calls.set(null, 5);
            next.loadClass("shop.Shop").getMethod("main", String[].class).invoke(null, (Object) new String[] {"swap"});
        }
    }

    static void streams() {
        for (int round = 0; round < 3; round++)
            sales += Arrays.stream(new int[] {5, 6, 7}).map(each -> each * 2).sum(); // @stream
    }

    static String nap(int id) {
        LockSupport.parkNanos(20_000_000);
        return "nap " + add(id, id); // @napped
    }

    static void naps() throws InterruptedException, ReflectiveOperationException {
        start("napper", () -> System.out.println(nap(7))).join();
    }

    static void doze() {
        LockSupport.park();
        sales++; // @woken
    }

    static void wake() throws InterruptedException, ReflectiveOperationException {
        Thread sleeper = start("sleeper", Shop::doze);
        await(sleeper, Thread.State.WAITING);
        LockSupport.unpark(sleeper); // @wake
        sleeper.join();
    }

    static void restock() {}

    static void restock(int sales) {}

    static void stampede() throws InterruptedException, ReflectiveOperationException {
        for (Thread thread : Arrays.asList(start("first", Shop::hits), start("second", Shop::hits))) thread.join();
    }

    static void chores() {
        Arrays.asList(1, 2, 3).forEach(new Chore());
    }

    static void crash() {
        guarded(true);
    }

    static void leave() {
        System.exit(7);
    }

    public static void main(String[] scenes) throws Throwable {
        for (String scene : scenes) { // @main
            if (scene.equals("crash"))
                crash();
            else
                Shop.class.getDeclaredMethod(scene).invoke(null);
        }
    }
}

class Second {
    static int negate(int x) {
        return -x; // @second
    }
}

class Chore implements Consumer<Object> {
    @Override
    public void accept(Object chore) {
        Shop.sales++; // @chore
    }
}

/** A thread's constructor asks for the values that it inherits. */
class Heirloom extends InheritableThreadLocal<String> {
    @Override
    protected String childValue(String value) {
        return value; // @birth
    }
}
