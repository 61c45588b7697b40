package demo

import scala.collection.mutable

case class Order(customer: String, total: Int)

trait Priced:
  def price(extra: Int): Int =
    extra + 1 // price

class Cart(val owner: String) extends Priced: // cart
  private val orders = mutable.ListBuffer[Order]()
  lazy val label: String =
    "cart of " + owner // label
  def +=(order: Order): Unit =
    orders += order // add
  def audit(limit: Int): Int =
    var seen = 0
    orders.foreach { order => // foreach
      seen += 1
      println(order.total > limit) // last
    }
    for order <- orders do // for
      seen += order.total // only
    val totals = orders // totals
      .filter(order => order.total > 1000) // filter
      .map(order => order.total) // never
    val known = Option(limit)
    known.getOrElse(seen) // by-name
    val larger = math.max(
      known.getOrElse(seen), // argument
      1)
    List(1, 500).collect {
      case n if n > limit =>
        n + larger // case
    }
    val twice = (n: Int) =>
      n * 2 // stored
    List(1).map: n =>
      twice(n) // colon
    seen + totals.size

object Cart:
  val Max = 9
  def of(owner: String): Cart =
    new Cart(owner)

extension (order: Order)
  def isBig(limit: Int): Boolean =
    order.total > limit // big

@main def run(): Unit =
  val cart = Cart.of("ann")
  val order = Order("bob", 30)
  cart += order
  cart += Order("eve", 90)
  cart.price(5) // call-price
  cart.audit(40)
  order.isBig(order.total) // getter
  def local(n: Int): Int =
    n + order.total // local
  local(3)
  println(cart.label + cart.label)
  val list = List(1, 2, 3)
  val none = List.empty[Int]
  val vector = Vector(1, 2)
  val map = Map("a" -> 1, "b" -> 2, "c" -> 3)
  val set = Set(1, 2, 3, 4)
  val buffer = mutable.ArrayBuffer(1, 2)
  val table = mutable.HashMap("a" -> 1)
  val bag = mutable.HashSet.from(1 to 50)
  val collided = (1 to 50).map(i => i.toString -> i).toMap ++ Map("Aa" -> 1, "BB" -> 2)
  val large = (1 to 2000).map(i => i -> -i).toMap
  val many = (1 to 40).toSet ++ Set("Aa", "BB")
  val slices = (1 to 2000).toVector.drop(3).prepended(0)
  println(List(list, none, vector, map, set, buffer, table, bag, collided, large, many, slices).size) // end
