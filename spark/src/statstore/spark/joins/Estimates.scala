package statstore.spark.joins

import scala.collection.mutable

import statstore.spark.Planning
import statstore.spark.sql.QueryText

/** The rows of a group's sub-joins, from one call. */
private[joins] final class Estimates(planning: Planning, group: JoinGroup) {
  private val known = mutable.LongMap.empty[Double]
  private val bounds = mutable.LongMap.empty[Double]

  private val answer = {
    val aliases = group.inputs.indices.map(input => s"input$input")
    val sql = new QueryText().ofJoin(aliases.zip(group.inputs), group.conditions.map(_.expression))
    val answer = planning.server.subjoins(sql, aliases, Estimates.MostSubjoins)
    answer.subjoins.forEach { subjoin =>
      val set = subjoin.tables.toArray.map(alias => 1L << aliases.indexOf(alias)).sum
      known(set) = subjoin.rows
      if (subjoin.isSetUpper_bound) bounds(set) = subjoin.upper_bound
    }
    answer
  }

  private val pairs = group.conditions.map(_.inputs).filter(Integer.bitCount(_) == 2).distinct

  def isGuess: Boolean = answer.guess

  def rowsOfInput(input: Int): Double = known(1L << input)

  /** Where the server listed no such sub-join, the joins of pairs count as independent. */
  def rows(left: Int, right: Int): Double = known.getOrElseUpdate(
    (left | right).toLong,
    pairs
      .filter(pair => (pair & left) != 0 && (pair & right) != 0)
      .foldLeft(known(left.toLong) * known(right.toLong)) { (rows, pair) =>
        val crossed = known((pair & left).toLong) * known((pair & right).toLong)
        rows * known.getOrElse(pair.toLong, crossed) / crossed.max(1)
      }
      .max(1)
  )

  def upperBound(set: Int): Option[Double] = bounds.get(set.toLong)
}

private[joins] object Estimates {

  /** The server takes some 0.05 ms for each. */
  val MostSubjoins = 300
}
