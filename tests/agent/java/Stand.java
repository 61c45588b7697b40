package org.graalvm.compiler;

/** Stands where Graal does, and so is system code by default. */
public final class Stand {
    public static String version() {
        return "version-1";
    }
}
