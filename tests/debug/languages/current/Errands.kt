package demo

import java.util.concurrent.Executors
import kotlinx.coroutines.*

suspend fun fetch(id: Int): Int { // fetch-header
    val before = id * 2 // fetch-first
    delay(1) // fetch-delay
    val after = before + 1 // fetch-after
    return after // fetch-return
}

suspend fun load(id: Int): Int {
    val name = "n$id" // load-first
    val spent = listOf(id)
    val first = fetch(id) // load-fetch
    val second = first + 1 // load-second
    return second + name.length
}

suspend fun brief(id: Int) = fetch(id) + 1 // brief

suspend fun fail(): Int {
    delay(1) // fail-delay
    throw IllegalStateException("no") // fail-throw
}

suspend fun sum(a: Int, b: Int): Int {
    return maxOf( // sum
        fetch(a),
        b
    )
}

suspend fun name(id: Int): String {
    delay(1)
    return "n$id" // name-return
}

suspend fun greet() {
    val first = name(1) // greet-first
    val second = name(2) // greet-second
    coroutineScope { // scope
        println(first + second) // greet-last
    }
}

class Service(val label: String) {
    fun serve(result: Int) = runBlocking { // serve
        val pool = Executors.newSingleThreadExecutor { Thread(it, "worker") }.asCoroutineDispatcher() // serve-first
        val moved = withContext(pool) { // move
            delay(1) // moved-delay
            label.length + result // moved-last
        }
        pool.close() // close
        moved
    }
}

fun main() {
    runBlocking {
        val loaded = load(4) // main-load
        println(loaded) // main-print
        (10..12).map { id -> async { load(id) } }.awaitAll()
        brief(20)
        sum(30, 1)
        greet()
        try {
            fail()
        } catch (e: IllegalStateException) {
            println(e.message) // caught
        }
    }
    Service("desk").serve(5)
}
