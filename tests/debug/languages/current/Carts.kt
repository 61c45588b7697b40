package demo

data class Order(val customer: String, var total: Int)

@JvmInline
value class Cents(val amount: Int) {
    fun doubled(): Cents {
        return Cents(amount * 2) // doubled
    }
}

interface Priced {
    fun price(extra: Int): Int {
        return extra + 1 // price
    }
}

class Cart(val total: Int) : Priced {
    val label: String by lazy { "cart $total" }

    internal fun audit(orders: List<Order>): Int {
        var seen = 0 // audit
        val check = { order: Order ->
            seen += order.total + total // check
        }
        orders.forEach(check)
        return seen
    }

    fun pay(cents: Cents): Int {
        return cents.amount // pay
    }

    fun discount(order: Order) {
        order.apply {
            total -= 1 // apply
        }
    }

    companion object Factory {
        fun of(total: Int): Cart {
            return Cart(total) // of
        }
    }
}

object Registry {
    fun twice(n: Int) = n * 2
}

fun Order.isBig(limit: Int): Boolean {
    return total > limit // big
}

inline fun report(element: String, totals: List<Int>) {
    totals.forEach {
        println(element + it) // report
    }
}

fun main() {
    val cart = Cart.of(7)
    val order = Order("bob", 30)
    cart.price(5)
    cart.audit(listOf(order))
    cart.pay(Cents(21).doubled())
    cart.discount(order)
    Order("ann", 2).isBig(order.total) // getter
    order.isBig(10)
    fun local(n: Int): Int {
        return n + cart.total // local
    }
    local(3)
    report("sum", listOf(1))
    val built = buildList { add(1); add(2) }
    val deque = ArrayDeque(listOf(2, 3)).also { it.addFirst(1) }
    val none = emptyList<Int>()
    val nothing = emptyMap<Int, Int>()
    println(listOf(built, deque, none, nothing, Registry.twice(1))) // end
}
