class Tally {
    static int doubled(int n) {
        int twice = n * 2 // twice
        return twice
    }

    static void main(String[] arguments) {
        def total = 0
        [1, 2].each { // each
            total += doubled(it) // add
        }

        println total // print
        new Tally().calls(1)
    }

    def first(n) {
        n // first
    }

    def second(n) {
        n // second
    }

    void calls(int n) {
        def self = this
        self.first(self.second(n)) // dynamic
        self.first(self.second(doubled(n) + 2)) // copied
    }
}
