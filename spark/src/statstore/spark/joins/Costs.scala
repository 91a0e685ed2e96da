package statstore.spark.joins

/** What Spark's operators cost, in nanoseconds of CPU. These are rough figures, of which only the
  * ratios matter. `./dev bench plans` shows what a change to them does.
  */
private[joins] object Costs {

  def scan(rows: Double, width: Double): Double = rows * 2 * width

  /** The rows are packed, collected, and put into a hash table. */
  def broadcast(rows: Double, width: Double): Double = 2e6 + rows * (300 + 4 * width)

  /** Written, and read again. A stage costs something even when it is empty. */
  def shuffle(rows: Double, width: Double): Double = 3e7 + rows * (150 + 5 * width)

  def build(rows: Double, width: Double): Double = rows * (100 + 2 * width)

  def sort(rows: Double, width: Double): Double = rows * (200 + 2 * width)

  /** A look-up is slower by several keys, and in a table that outgrows the caches. */
  def probe(rows: Double, keys: Int, builtRows: Double): Double =
    rows * (if (keys > 1) 30 else 8) * (1 + math.log10(1 + builtRows / 1e4))

  /** Generated code reads a column only where it is used, so the width hardly counts. */
  def emit(rows: Double): Double = rows * 10
}
