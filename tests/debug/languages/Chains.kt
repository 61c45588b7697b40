package demo

fun apply(n: Int, f: (Int) -> Int): Int = f(n)

fun mark(): String = "!" // mark

fun greet(name: String, end: String = mark()): String {
    return name + end // greet
}

class Size(val width: Int = 1) {
    fun area(height: Int = 2): Int = width * height // area
}

fun same(f: Int) = f

fun main() {
    val text = greet("a") // defaults
    val area = Size().area() // sizes
    val one = listOf(1)
    one.asSequence().map { a -> a + 1 }.filter { b -> apply(b) { c -> c * 2 } > 0 }.map { d -> d }.toList() // classes
    one.map { a -> a + 1 }.filter { b -> listOf(b).any { c -> c > 0 } }.map { d -> d * 3 } // inlined
    if (area > 0) { one.map { a -> apply(a) { b -> b } }.plus(2).sortedBy { c -> -c }.map { d -> "${d}" } } // mixed
    val skipped = if (area < 0) apply(1) { a -> apply(a) { b -> b } } else apply(2) { c -> c } // branches
    one.asSequence()
        .map { a -> a + 1 }.filter { b -> b > 0 }.forEach { c -> // open
            println("$c $text ${one.map { a -> a }} ${one.map(::same).map { c -> c }} $skipped") // templates
        }
    var last: String? = null
    sequenceOf("a", "b").filter {
        last = it // boxed
        true
    }.count()
}
