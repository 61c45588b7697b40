package demo

data class Person(val name: String, val age: Int)

inline fun twice(f: (Int) -> Int): Int {
    val a = f(1) // twice-first
    val b = f(2) // twice-second
    return a + b // twice-return
}

fun call(f: (Int) -> Int): Int = f(1)

fun main() {
    val people = listOf(Person("a", 1), Person("b", 20)) // people
    val adults = people.filter { it.age > 18 } // filter
    val t = twice { // twice
        it * 10 // twice-body
    }
    val u = call { // call
        val z = it * 10 // call-body
        z + 1
    }
    val v = halved(u) // halved
    println("$adults $t $v") // print
    Club(100).count(people, 18)
}

class Club(val least: Int) {
    fun count(people: List<Person>, least: Int): Int {
        val ages = people.asSequence().map { it.age } // ages
        return ages.filter { it > least + this.least }.count() // captured
    }
}
