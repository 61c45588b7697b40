package demo

inline fun halved(n: Int): Int {
    val half = n / 2 // half
    return half
}
