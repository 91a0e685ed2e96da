package statstore.spark.sql

import java.time.{LocalDate, LocalDateTime, ZoneOffset}

import scala.collection.mutable

import org.apache.spark.sql.catalyst.expressions._
import org.apache.spark.sql.catalyst.expressions.aggregate._
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan
import org.apache.spark.sql.catalyst.util.DateTimeUtils
import org.apache.spark.sql.types._

/** Writes expressions as the estimator reads them. What it might read otherwise than Spark becomes
  * a function that it cannot compute, and so a guess on which no bound rests.
  */
private[sql] final class ExpressionText(
    nameOf: Attribute => String,
    queryOf: LogicalPlan => Option[String],
    unknowns: mutable.Map[Expression, Int]
) extends PredicateHelper {
  import ExpressionText._

  def condition(whole: Expression): String =
    splitConjunctivePredicates(whole).map(conjunct).mkString(" AND ")

  private def conjunct(expression: Expression): String = expression match {
    case InSubquery(Seq(value), list) if list.children.isEmpty =>
      queryOf(list.plan).fold(test(expression))(query => s"${compared(value)} IN ($query)")
    case _ => test(expression)
  }

  private def test(expression: Expression): String = expression match {
    case _: And    => splitConjunctivePredicates(expression).map(test).mkString("(", " AND ", ")")
    case _: Or     => splitDisjunctivePredicates(expression).map(test).mkString("(", " OR ", ")")
    case Not(part) => s"(NOT ${test(part)})"
    case _ =>
      known(expression).getOrElse(call("unknown", expression.references.toSeq.sortBy(nameOf)))
  }

  def text(expression: Expression): String = known(expression).getOrElse {
    // An unknown name in a select list might be a generator, which would cost the bounds.
    val number = unknowns.getOrElseUpdate(expression.canonicalized, unknowns.size)
    val arguments = expression match {
      case _: SubqueryExpression | _: HigherOrderFunction => expression.references.toSeq
      case _                                              => expression.children
    }
    call("xxhash64", Literal(number) +: arguments)
  }

  private def call(name: String, arguments: Seq[Expression]) =
    arguments.map(text).mkString(s"$name(", ", ", ")")

  private def known(expression: Expression): Option[String] = expression match {
    case column: Attribute    => Some(nameOf(column))
    case Alias(child, _)      => Some(text(child))
    case Literal(value, kind) => literal(value, kind)
    case field: GetStructField if isPath(field) =>
      Some(s"${text(field.child)}.${quote(field.childSchema(field.ordinal).name)}")
    case aggregate: AggregateExpression                     => Some(aggregateText(aggregate))
    case window: WindowExpression                           => Some(windowText(window))
    case zoned: TimeZoneAwareExpression if needsZone(zoned) => None
    case cast: Cast if isPlain(cast.dataType) && isPlain(cast.child.dataType) =>
      Some(s"CAST(${text(cast.child)} AS ${cast.dataType.sql})")
    case comparison: BinaryComparison => Some(operator(comparison, compared))
    case _: And | _: Or | _: Add | _: Subtract | _: Multiply | _: Divide | _: Remainder =>
      Some(operator(expression.asInstanceOf[BinaryOperator], text))
    case Not(child)       => Some(s"(NOT ${text(child)})")
    case IsNull(child)    => Some(s"(${text(child)} IS NULL)")
    case IsNotNull(child) => Some(s"(${text(child)} IS NOT NULL)")
    case In(value, list) if list.nonEmpty => in(value, list)
    case InSet(value, set) if set.nonEmpty => in(value, set.toSeq.map(Literal(_, value.dataType)))
    case like: Like if like.escapeChar == '\\' =>
      Some(s"(${text(like.left)} LIKE ${text(like.right)})")
    case CaseWhen(branches, otherwise) =>
      val cases = branches.map { case (when, value) => s"WHEN ${text(when)} THEN ${text(value)}" }
      Some(s"CASE ${cases.mkString(" ")} ELSE ${otherwise.fold("NULL")(text)} END")
    case _ => Functions.get(expression.getClass).map(call(_, expression.children))
  }

  private def operator(both: BinaryOperator, side: Expression => String) =
    s"(${side(both.left)} ${both.sqlOperator} ${side(both.right)})"

  /** The estimator knows most of a bare column, and widens numbers itself. */
  private def compared(side: Expression): String = side match {
    case cast: Cast if isWidening(cast) => compared(cast.child)
    case _                              => text(side)
  }

  private def in(value: Expression, list: Seq[Expression]) =
    if (list.size > LongestList) None
    else Some(s"(${compared(value)} IN (${list.map(text).sorted.mkString(", ")}))")

  private def aggregateText(aggregate: AggregateExpression): String = {
    val function = aggregate.aggregateFunction
    function match {
      case _: Count | _: Sum | _: Min | _: Max | _: Average
          if aggregate.filter.isEmpty && function.children.size == 1 =>
        val distinct = if (aggregate.isDistinct) "DISTINCT " else ""
        val name = if (function.isInstanceOf[Average]) "avg" else function.nodeName
        s"$name($distinct${text(function.children.head)})"
      case _ => s"stddev(${text(unknownValue(function.references.toSeq))})"
    }
  }

  private def windowText(window: WindowExpression): String = {
    val spec = window.windowSpec
    def by(clause: String, items: Seq[String]) =
      if (items.isEmpty) "" else items.mkString(s"$clause BY ", ", ", " ")
    window.windowFunction match {
      case _: RowNumber | _: Rank | _: DenseRank =>
        val order = spec.orderSpec.map(key => s"${text(key.child)} ${key.direction.sql}")
        val over = by("PARTITION", spec.partitionSpec.map(text)) + by("ORDER", order)
        s"${window.windowFunction.prettyName}() OVER ($over)"
      case other => s"stddev(${text(unknownValue(other.references.toSeq))}) OVER ()"
    }
  }
}

private[sql] object ExpressionText {
  private val LongestList = 10000

  private val Functions: Map[Class[_], String] = Map(
    classOf[Abs] -> "abs",
    classOf[Coalesce] -> "coalesce",
    classOf[Concat] -> "concat",
    classOf[Contains] -> "contains",
    classOf[DateAdd] -> "date_add",
    classOf[DateDiff] -> "datediff",
    classOf[DateSub] -> "date_sub",
    classOf[DayOfMonth] -> "day",
    classOf[DayOfWeek] -> "dayofweek",
    classOf[EndsWith] -> "endswith",
    classOf[Hour] -> "hour",
    classOf[If] -> "if",
    classOf[Length] -> "length",
    classOf[Lower] -> "lower",
    classOf[Month] -> "month",
    classOf[Quarter] -> "quarter",
    classOf[RLike] -> "regexp_like",
    classOf[StartsWith] -> "startswith",
    classOf[Substring] -> "substr",
    classOf[Upper] -> "upper",
    classOf[Year] -> "year"
  )

  /** Stands for some value that is computed from these. */
  private def unknownValue(columns: Seq[Attribute]): Expression =
    new XxHash64(columns.sortBy(_.exprId.id))

  def quote(name: String): String = s"`${name.replace("`", "``")}`"

  private def isPath(expression: Expression): Boolean = expression match {
    case field: GetStructField => isPath(field.child)
    case other                 => other.isInstanceOf[Attribute]
  }

  // The estimator computes in UTC.
  private def needsZone(expression: TimeZoneAwareExpression) =
    (expression +: expression.children).exists(_.dataType == TimestampType) &&
      !expression.timeZoneId.exists(DateTimeUtils.getZoneId(_).normalized == ZoneOffset.UTC)

  private def isWidening(cast: Cast) = {
    def isExact(kind: DataType) = kind.isInstanceOf[DecimalType] ||
      Seq(ByteType, ShortType, IntegerType, LongType).contains(kind)
    isExact(cast.child.dataType) && isExact(cast.dataType) &&
    Cast.canUpCast(cast.child.dataType, cast.dataType)
  }

  private def isPlain(kind: DataType) = kind.isInstanceOf[NumericType] ||
    Seq(StringType, DateType, TimestampType, BooleanType).contains(kind)

  private def literal(value: Any, kind: DataType): Option[String] = (value, kind) match {
    case (null, _)                                                     => Some("NULL")
    case (_, BooleanType | ByteType | ShortType | IntegerType | LongType) => Some(value.toString)
    case (number: Decimal, _) => Some(number.toJavaBigDecimal.toPlainString)
    case (number: Number, FloatType | DoubleType) =>
      Some(number.doubleValue).filter(java.lang.Double.isFinite).map(double => s"${double}D")
    case (days: Int, DateType) => Some(s"DATE '${LocalDate.ofEpochDay(days.toLong)}'")
    case (micros: Long, TimestampType | TimestampNTZType) =>
      val time: LocalDateTime = DateTimeUtils.microsToLocalDateTime(micros)
      Some(s"TIMESTAMP '${time.toLocalDate} ${time.toLocalTime}'")
    case (_, StringType) if kind == StringType =>
      Some(value.toString)
        .filterNot(_.exists(letter => letter == 0 || letter == 0xfffd))
        .map(text => s"'${text.replace("\\", "\\\\").replace("'", "\\'")}'")
    case _ => None
  }
}
