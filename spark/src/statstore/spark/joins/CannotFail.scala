package statstore.spark.joins

import org.apache.spark.sql.catalyst.expressions._
import org.apache.spark.sql.types.{DecimalType, DoubleType, FloatType}

/** Whether an expression is known to give a value for every row, and never an error. */
private[joins] object CannotFail {
  def apply(expression: Expression): Boolean = !expression.exists(!isSafeStep(_))

  private def isSafeStep(expression: Expression): Boolean = expression match {
    case _: Attribute | _: Literal | _: GetStructField                              => true
    case _: And | _: Or | _: Not | _: BinaryComparison | _: In | _: InSet           => true
    case _: IsNull | _: IsNotNull | _: Coalesce | _: If | _: CaseWhen               => true
    case _: Substring | _: Upper | _: Lower | _: Length | _: StringPredicate        => true
    case _: Year | _: Month | _: DayOfMonth | _: DateAdd | _: DateSub | _: DateDiff => true
    case cast: Cast => !cast.ansiEnabled || Cast.canUpCast(cast.child.dataType, cast.dataType)
    case _: Add | _: Subtract | _: Multiply =>
      expression.dataType match {
        case FloatType | DoubleType => true
        case decimal: DecimalType if decimal.precision < DecimalType.MAX_PRECISION => true
        case _ => false
      }
    case _ => false
  }
}
