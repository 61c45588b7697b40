package dev.frame;

/** A framework that no list knows. It calls the method that its arguments name. */
public final class Dispatcher {
    public static void main(String[] names) throws Exception {
        Class.forName(names[0]).getMethod(names[1]).invoke(null);
    }
}
