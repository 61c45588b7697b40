package demo

object Ages {
  def sum(ages: List[Int]): Int = {
    var total = 0 // total
    ages.foreach { age => // foreach
      total += age // add
    }
    total
  }

  def main(args: Array[String]): Unit = {
    println(sum(List(1, 2))) // print
  }
}
