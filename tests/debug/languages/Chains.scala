package demo

object Chains {
  def call(n: Int)(f: Int => Int): Int = f(n)

  def greet(name: String, end: String = "!"): String =
    name + end // greet

  def main(args: Array[String]): Unit = {
    val text = greet("a") // defaults
    List(1).map(a => a + 1).filter { b => call(b)(c => c * 2) > 0 }.map(d => d * 3) // classes
    List(1).map(_ + 1).map { case b => b + 1 }.map((c: Int) => c) // forms
    List(1).map(a => Option(a).getOrElse(call(a)(b => b)) + call(a)(c => c)) // by-name
    List(1)
      .map(a => a + 1).filter(b => b > 0).foreach { c => // open
        println(text + c)
      }
    def size(): Int = text.length // local
    size()
  }
}
