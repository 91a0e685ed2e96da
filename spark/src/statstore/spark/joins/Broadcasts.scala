package statstore.spark.joins

import scala.collection.mutable

import org.apache.spark.sql.catalyst.expressions.{Alias, Attribute, ExprId, UnsafeRow}
import org.apache.spark.sql.catalyst.plans.logical.{LocalRelation, LogicalPlan, Union}
import org.apache.spark.sql.types.{BinaryType, DecimalType, StringType, TimestampType}

import statstore.spark.{Declined, Planning}
import statstore.spark.report.Report
import statstore.spark.tables.{ReaderSettings, TableScan}

/** Says which sub-joins may be broadcast: an input that Spark itself finds small, and anything that
  * cannot outgrow Spark's threshold. The second needs an upper bound of the rows, the longest value
  * of each column, and the files to be those that were analyzed.
  *
  * Checking that costs a call and a listing for each table. So an input counts as fit until a plan
  * that rests on it has had it checked.
  */
private[joins] final class Broadcasts(planning: Planning, group: JoinGroup, estimates: Estimates) {
  private val threshold = planning.conf.autoBroadcastJoinThreshold
  private val small = group.inputs.indices
    .filter(input => Broadcasts.isSmall(group.inputs(input), threshold))
    .map(1 << _)
    .sum

  private var checked = 0
  private var unfit = 0
  private val longest = mutable.Map.empty[ExprId, Long]
  private val allowed = mutable.LongMap.empty[Boolean]

  def bySpark(set: Int): Boolean = Integer.bitCount(set) == 1 && (set & small) != 0

  def allows(set: Int): Boolean = allowed.getOrElseUpdate(
    set.toLong,
    bySpark(set) || (threshold >= 0 && (set & unfit) == 0 && mostBytes(set) <= threshold)
  )

  def reasonFor(set: Int): String =
    if (bySpark(set)) "Spark finds the second side small"
    else {
      val rows = Report.count(estimates.upperBound(set).getOrElse(0), "row")
      s"the second side has at most $rows, in ${Report.count(mostBytes(set), "byte")}"
    }

  /** Returns whether all these may indeed be broadcast. If not, `allows` has changed. */
  def confirm(sets: Seq[Int]): Boolean = {
    val wanted = sets.filterNot(bySpark).foldLeft(0)(_ | _) & ~checked
    for (input <- group.inputs.indices if (wanted & (1 << input)) != 0) {
      checked |= 1 << input
      if (!check(group.inputs(input))) unfit |= 1 << input
    }
    allowed.clear()
    sets.forall(allows)
  }

  /** As rows are laid out in a hash table. */
  private def mostBytes(set: Int): Double =
    estimates.upperBound(set).fold(Double.PositiveInfinity) { rows =>
      val columns = group.carriedBy(set)
      rows * (UnsafeRow.calculateBitSetWidthInBytes(columns.size) + columns.map(mostWidth).sum)
    }

  private def mostWidth(column: Attribute): Double = column.dataType match {
    case kind if UnsafeRow.isFixedLength(kind)                   => 8
    case _: DecimalType                                          => 24
    case _ if !hasLength(column)                                 => Double.PositiveInfinity
    case _ if (group.ownersOf(column.references) & checked) == 0 => 8
    case _ =>
      longest.get(column.exprId).fold(Double.PositiveInfinity)(bytes => 8.0 + (bytes + 7) / 8 * 8)
  }

  private def hasLength(column: Attribute) =
    column.dataType.isInstanceOf[StringType] || column.dataType == BinaryType

  /** Also finds the longest values of the plan's columns. */
  private def check(plan: LogicalPlan): Boolean = {
    val isFit = plan match {
      case TableScan(scan)  => checkFiles(scan)
      case _: LocalRelation => true
      case _                => plan.children.nonEmpty && plan.children.forall(check)
    }
    plan match {
      case union: Union =>
        for (columns <- union.children.map(_.output).transpose) {
          val lengths = columns.map(column => longest.get(column.exprId))
          longest -= columns.head.exprId
          if (lengths.forall(_.isDefined)) longest(columns.head.exprId) = lengths.flatten.max
        }
      case _ =>
        for (alias @ Alias(column: Attribute, _) <- plan.expressions) {
          longest.get(column.exprId).foreach(longest(alias.exprId) = _)
        }
    }
    isFit && plan.subqueries.forall(check)
  }

  private def checkFiles(scan: TableScan): Boolean =
    try {
      val keys = scan.table.keys
      val columns = scan.leaf.output.filter(hasLength).diff(keys)
      val comparesTimes = scan.filteredColumns.exists(_.dataType == TimestampType)
      if (comparesTimes && !ReaderSettings.isUtc(planning.conf)) {
        throw new Declined("a timestamp is filtered, and the time zone is not UTC")
      }
      val known = scan.statistics(planning, columns)
      val parts = scan.parts(planning, known)
      val analyzed = parts.map(_.analyzed.getOrElse(throw TableScan.notAnalyzed(known)))
      for (column <- columns) {
        val lengths = analyzed.filter(_.rows > 0).map { partition =>
          TableScan.columnOf(partition, column).filter(_.isSetMax_length).map(_.max_length)
        }
        val bytesEach = if (column.dataType == BinaryType) 1 else Broadcasts.MostBytesOfACharacter
        if (lengths.forall(_.isDefined)) {
          longest(column.exprId) = (0L +: lengths.flatten).max * bytesEach
        }
      }
      for ((key, place) <- keys.zipWithIndex if key.dataType.isInstanceOf[StringType]) {
        val values = parts.flatMap(part => Option(part.keyValues.getUTF8String(place)))
        longest(key.exprId) = (0L +: values.map(_.numBytes.toLong)).max
      }
      true
    } catch {
      case reason: Declined =>
        planning.report.note(s"trust no bound of ${scan.table.fullName}", reason.getMessage)
        false
    }
}

private[joins] object Broadcasts {
  private val MostBytesOfACharacter = 4

  def isSmall(plan: LogicalPlan, threshold: Long): Boolean = plan.stats.sizeInBytes <= threshold
}
