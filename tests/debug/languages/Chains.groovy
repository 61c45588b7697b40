class Chains {
    static int apply(int n, Closure f) { f(n) }

    static String greet(String name, String end = "!") {
        return name + end // greet
    }

    static void main(String[] arguments) {
        def text = greet("a") // defaults
        [1].collect { a -> a + 1 }.findAll { b -> apply(b) { c -> c * 2 } > 0 }.collect { d -> d * 3 } // classes
        [1].collect { a -> a } // first
            .collect { a -> a + 1 }.findAll { b -> b > 0 }.each { c -> // open
                if (text) { println "${[c].collect { a -> a }}" + [c].collect { b -> b } } // templates
            }
    }
}
