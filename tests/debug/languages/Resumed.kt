package demo.resumed

import kotlin.coroutines.*

var parked: Continuation<Int>? = null

suspend fun park(): Int = suspendCoroutine { parked = it }

suspend fun fetch(id: Int): Int {
    val got = park() // park
    return id + got // sum
}

fun StringBuilder.shout(): Int {
    return length // shout
}

fun main() {
    suspend {
        val fetched = fetch(4) // fetch
        StringBuilder("n$fetched").shout()
    }.startCoroutine(Continuation(EmptyCoroutineContext) { it.getOrThrow() })
    parked!!.resume(7)
}
