package statstore.spark.scans

import org.apache.spark.sql.catalyst.expressions._
import org.apache.spark.sql.catalyst.plans.logical.{Filter, LogicalPlan}
import org.apache.spark.sql.catalyst.util.TypeUtils

import statstore.shaded.wire.estimator.ExactPartition
import statstore.spark.{Declined, Planning}
import statstore.spark.report.Report
import statstore.spark.tables.TableScan

/** Adds a condition on the partition keys that rules out the partitions in which, by the bounds of
  * other columns, no row passes the filter.
  */
final class SkipPartitions(planning: Planning) {
  def apply(plan: LogicalPlan): LogicalPlan = plan.transformUp {
    case filter @ TableScan(scan) if scan.table.keys.nonEmpty && scan.otherFilters.nonEmpty =>
      val tests = scan.otherFilters.flatMap(BoundsTest.of(_, AttributeSet(scan.table.keys)))
      // Spark adds IS NOT NULL to every join, and that alone is rarely worth a call.
      if (tests.forall(_.isNotNull)) filter
      else {
        try skip(filter.asInstanceOf[Filter], scan, tests)
        catch {
          case reason: Declined =>
            planning.report.note(s"skip nothing of ${scan.table.fullName}", reason.getMessage)
            filter
        }
      }
  }

  private def skip(filter: Filter, scan: TableScan, tests: Seq[BoundsTest]): LogicalPlan = {
    val columns = tests.flatMap(_.columns).distinct
    val reading = new ExactReading(planning, scan, columns)
    def isRuledOut(partition: ExactPartition) =
      !tests.forall(_.mayPass(reading.figures(partition, _)))
    if (!reading.known.partitions.stream.anyMatch(isRuledOut(_))) return filter

    val keys = CreateStruct(scan.table.keys)
    val parts = scan.parts(planning, reading.known)
    val (ruledOut, read) = parts.partition(_.analyzed.exists(isRuledOut))
    // Two partitions may spell one value differently.
    val kept = InSet(keys, read.map(_.keyValues).toSet).set
    val skipped = ruledOut.map(_.keyValues).filterNot(kept).toSet[Any]
    if (skipped.isEmpty && parts.forall(_.analyzed.isDefined)) return filter
    if (skipped.isEmpty) throw TableScan.notAnalyzed(reading.known)
    val deciding = tests.filter { test =>
      ruledOut.flatMap(_.analyzed).exists(one => !test.mayPass(reading.figures(one, _)))
    }
    val names = deciding.flatMap(_.columns).map(_.name).distinct.mkString(", ")
    val all = Report.count(parts.size.toDouble, "partition")
    planning.report.note(
      s"skip ${skipped.size} of $all of ${scan.table.fullName}",
      s"by the bounds of $names, no row in them passes the filter"
    )
    filter.copy(condition = And(filter.condition, Not(InSet(keys, skipped))))
  }
}

/** Tells from a partition's figures whether a condition may be true for any of its rows. */
private[scans] final class BoundsTest(val columns: Seq[Attribute], val isNotNull: Boolean = false)(
    val mayPass: (Attribute => Option[Figures]) => Boolean
)

private[scans] object BoundsTest {
  def of(condition: Expression, keys: AttributeSet): Option[BoundsTest] = condition match {
    case And(left, right) =>
      val parts = Seq(left, right).flatMap(of(_, keys))
      Some(new BoundsTest(parts.flatMap(_.columns))(figures => parts.forall(_.mayPass(figures))))
        .filter(_ => parts.nonEmpty)
    case Or(left, right) =>
      for (a <- of(left, keys); b <- of(right, keys))
        yield new BoundsTest(a.columns ++ b.columns)(known => a.mayPass(known) || b.mayPass(known))
    case _ if condition.references.exists(keys.contains) => None
    case IsNull(column: Attribute) =>
      Some(new BoundsTest(Seq(column))(_(column).forall(_.nulls > 0)))
    case IsNotNull(column: Attribute) =>
      Some(new BoundsTest(Seq(column), isNotNull = true)(_(column).forall(_.values > 0)))
    case InSet(column: Attribute, values) => compare(column, values.toSeq, isEqual)
    case In(column: Attribute, list) if list.forall(_.isInstanceOf[Literal]) =>
      compare(column, list.map(_.eval()), isEqual)
    case comparison @ BinaryComparison(column: Attribute, NonNullLiteral(value, _)) =>
      compare(column, Seq(value), holds(comparison, _))
    case comparison @ BinaryComparison(NonNullLiteral(value, _), column: Attribute) =>
      compare(column, Seq(value), sign => holds(comparison, -sign))
    case _ => None
  }

  private def isEqual(sign: Int) = sign == 0

  private def holds(comparison: Expression, sign: Int) = comparison match {
    case _: LessThan           => sign < 0
    case _: LessThanOrEqual    => sign <= 0
    case _: GreaterThan        => sign > 0
    case _: GreaterThanOrEqual => sign >= 0
    case _                     => sign == 0
  }

  /** `passes` takes the sign of a row's value less one of `values`. */
  private def compare(column: Attribute, values: Seq[Any], passes: Int => Boolean) =
    Some(column).filter(column => ExactReading.hasBounds(column.dataType)).map { column =>
      val order = TypeUtils.getInterpretedOrdering(column.dataType)
      def mayPass(low: Any, high: Any) = values.filter(_ != null).exists { value =>
        (Integer.signum(order.compare(low, value)) to Integer.signum(order.compare(high, value)))
          .exists(passes)
      }
      new BoundsTest(Seq(column))(_(column).forall { figures =>
        figures.values > 0 && figures.range.forall { case (low, high) => mayPass(low, high) }
      })
    }
}
