/** Loaded by two loaders. */
public final class Twin { public static String origin = "own"; }
