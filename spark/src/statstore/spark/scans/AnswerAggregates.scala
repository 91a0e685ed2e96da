package statstore.spark.scans

import org.apache.spark.sql.catalyst.InternalRow
import org.apache.spark.sql.catalyst.expressions._
import org.apache.spark.sql.catalyst.expressions.aggregate._
import org.apache.spark.sql.catalyst.plans.logical.{Aggregate, LocalRelation, LogicalPlan, Project}
import org.apache.spark.sql.types.{DataType, LongType}

import statstore.shaded.wire.estimator.ExactPartition
import statstore.spark.{Declined, Planning}
import statstore.spark.report.Report
import statstore.spark.tables.TableScan

/** Computes `count`, `min` and `max` over a row of figures for each partition, in place of the
  * table's rows. The query may filter and group by partition keys.
  */
final class AnswerAggregates(planning: Planning) {
  import AnswerAggregates._

  def apply(plan: LogicalPlan): LogicalPlan = plan.transformUp { case aggregate: Aggregate =>
    val input = aggregate.child match {
      case Project(items, child) if items.forall(_.isInstanceOf[Attribute]) => child
      case child                                                            => child
    }
    TableScan.unapply(input).flatMap(answer(aggregate, _)).getOrElse(aggregate)
  }

  private def answer(aggregate: Aggregate, scan: TableScan): Option[LogicalPlan] = {
    val keys = AttributeSet(scan.table.keys)
    val calls = aggregate.aggregateExpressions.flatMap(_.collect { case call: AggregateExpression =>
      call
    })
    // Each partition that has rows stands for all of them where repeats do not matter.
    val others = calls.filterNot { call =>
      call.references.subsetOf(keys) && (call.isDistinct || isExtreme(call.aggregateFunction))
    }
    val wanted = others.flatMap(call => figureFor(call).map(call.resultId -> _)).toMap
    val isCovered = scan.otherFilters.isEmpty && others.forall(c => wanted.contains(c.resultId)) &&
      aggregate.groupingExpressions.forall(_.references.subsetOf(keys))
    if (!isCovered) return None
    try {
      val figures = wanted.values.toSeq.distinct
      val relation = readFigures(scan, figures)
      val columns = figures.zip(relation.output.drop(keys.size)).toMap
      val items = aggregate.aggregateExpressions.map(_.transformUp {
        case call: AggregateExpression if wanted.contains(call.resultId) =>
          val figure = wanted(call.resultId)
          figure.total(columns(figure))
      }.asInstanceOf[NamedExpression])
      val parts = Report.count(relation.data.size.toDouble, "partition")
      planning.report.note(
        s"answer ${scan.table.fullName} from statistics",
        s"the files${if (keys.isEmpty) "" else s" of $parts"} are those that were analyzed"
      )
      Some(aggregate.copy(aggregateExpressions = items, child = relation))
    } catch {
      case reason: Declined =>
        planning.report.note(s"scan ${scan.table.fullName}", reason.getMessage)
        None
    }
  }

  private def readFigures(scan: TableScan, figures: Seq[Figure]): LocalRelation = {
    val keys = scan.table.keys
    val columns = figures.flatMap(_.column).filterNot(AttributeSet(keys).contains).distinct
    val reading = new ExactReading(planning, scan, columns)
    val rows = for {
      part <- scan.parts(planning, reading.known)
      partition = part.analyzed.getOrElse(throw TableScan.notAnalyzed(reading.known))
      if partition.rows > 0
    } yield {
      val values = part.keyValues.toSeq(keys.map(_.dataType))
      def figuresOf(column: Attribute) = keys.indexWhere(_.exprId == column.exprId) match {
        case -1                        => reading.figures(partition, column)
        case key if values(key) == null => Some(Figures(0, partition.rows, None))
        case _                         => Some(Figures(partition.rows, 0, None))
      }
      InternalRow.fromSeq(values ++ figures.map(_.of(partition, figuresOf)))
    }
    LocalRelation(keys ++ figures.map(one => AttributeReference("figure", one.dataType)()), rows)
  }
}

private[scans] object AnswerAggregates {
  /** One partition's part of an aggregate. */
  sealed abstract class Figure(val column: Option[Attribute], val dataType: DataType) {
    def of(partition: ExactPartition, figures: Attribute => Option[Figures]): Any
    def total(parts: Attribute): Expression

    protected def unknown(column: Attribute): Nothing =
      throw new Declined(s"the figures of ${column.name} are missing, or not sure to be Spark's")
  }

  final case class Counted(counted: Option[Attribute]) extends Figure(counted, LongType) {
    def of(partition: ExactPartition, figures: Attribute => Option[Figures]): Any =
      counted.fold(partition.rows)(column => figures(column).getOrElse(unknown(column)).values)

    def total(parts: Attribute): Expression =
      Coalesce(Seq(new Sum(parts).toAggregateExpression(), Literal(0L)))
  }

  final case class Extreme(source: Attribute, isMin: Boolean)
      extends Figure(Some(source), source.dataType) {
    def of(partition: ExactPartition, figures: Attribute => Option[Figures]): Any =
      figures(source) match {
        case Some(Figures(0, _, _)) => null
        case Some(Figures(_, _, Some((low, high)))) =>
          (if (isMin) low else high) match {
            // Which of 0.0 and -0.0 Spark returns depends on the order of the rows.
            case zero @ (_: Double | _: Float) if zero == 0 => unknown(source)
            case bound                                      => bound
          }
        case _ => unknown(source)
      }

    def total(parts: Attribute): Expression =
      (if (isMin) Min(parts) else Max(parts)).toAggregateExpression()
  }

  def isExtreme(function: AggregateFunction): Boolean =
    function.isInstanceOf[Min] || function.isInstanceOf[Max]

  private def hasExactBounds(column: Attribute) =
    ExactReading.hasBounds(column.dataType) && !ExactReading.isTime(column.dataType)

  def figureFor(call: AggregateExpression): Option[Figure] =
    Some(call.aggregateFunction).filter(_ => call.filter.isEmpty && !call.isDistinct).collect {
      case Count(Seq(Literal(value, _))) if value != null => Counted(None)
      case Count(Seq(column: Attribute))                  => Counted(Some(column))
      case Min(column: Attribute) if hasExactBounds(column) => Extreme(column, isMin = true)
      case Max(column: Attribute) if hasExactBounds(column) => Extreme(column, isMin = false)
    }
}
