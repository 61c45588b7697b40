trait Priced {
    int price(int extra) {
        return extra + 1 // price
    }
}

class Cart implements Priced {
    String name = 'ann'
    List<Integer> totals = []

    void add(int total, int times = 1) {
        times.times { // add
            totals << total // append
        }
    }

    long count(int limit) {
        totals.stream().map(a -> a + 1).filter(b -> b > limit).count() // arrows
    }

    void compare(Cart other) {
        other.with {
            println name // delegate
        }
    }

    @groovy.transform.CompileStatic
    long fast(int limit) {
        totals.stream().map(a -> a + 1).filter((Integer b) -> { b > limit }).count() // static
    }
}

def cart = new Cart()
cart.add(30)
cart.price(5)
cart.compare(new Cart(name: 'bob'))
cart.count(10)
cart.fast(10)
bound = 12
def text = "${cart.name} has $bound"
[1].each {
    println it + bound // closure
}
println text // end
