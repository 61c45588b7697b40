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
    }
}
