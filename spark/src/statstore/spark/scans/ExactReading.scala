package statstore.spark.scans

import java.time.LocalDate

import org.apache.spark.sql.catalyst.expressions.{Attribute, Cast, EvalMode, Literal}
import org.apache.spark.sql.catalyst.util.CharVarcharUtils
import org.apache.spark.sql.types._

import statstore.shaded.wire.estimator.{ExactPartition, ExactStatistics}
import statstore.spark.{Declined, Planning}
import statstore.spark.tables.{ReaderSettings, TableScan}

/** What a column holds in one partition. `range` has Spark's own values, between which all lie. */
final case class Figures(values: Long, nulls: Long, range: Option[(Any, Any)])

/** The statistics on which a result may rest: those of columns that this session reads just as
  * `analyze` did. Throws Declined if it may read the whole table otherwise.
  */
private[scans] final class ExactReading(
    planning: Planning,
    scan: TableScan,
    columns: Seq[Attribute]
) {
  import ExactReading._

  for (key <- scan.table.keys if !isUnderstood(key)) throw new Declined(notUnderstood(key))

  val known: ExactStatistics = scan.statistics(planning, columns)

  def figures(partition: ExactPartition, column: Attribute): Option[Figures] =
    if (partition.rows == 0) Some(Figures(0, 0, None))
    else {
      TableScan
        .columnOf(partition, column)
        .filter(stored => isUnderstood(column) && stored.`type` == column.dataType.catalogString)
        .map { stored =>
          val range = for {
            low <- parse(stored.low, column.dataType, -1)
            high <- parse(stored.high, column.dataType, 1)
          } yield (low, high)
          Figures(partition.rows - stored.nulls, stored.nulls, range)
        }
    }

  private def notUnderstood(column: Attribute): String =
    if (isTime(column.dataType)) s"${column.name} is a timestamp, and the time zone is not UTC"
    else s"${column.name} is of a type that is not understood"

  private def isUnderstood(column: Attribute): Boolean =
    CharVarcharUtils.getRawType(column.metadata).isEmpty && (column.dataType match {
      case kind if isTime(kind) => ReaderSettings.isUtc(planning.conf)
      case _: NumericType       => true
      case kind                 => Seq(StringType, BinaryType, BooleanType, DateType).contains(kind)
    })
}

private[scans] object ExactReading {
  // Older calendars and time zones differ between writers.
  private val FirstSureDay = LocalDate.of(1900, 1, 2).toEpochDay
  private val MicrosPerSecond = 1000000L

  def isTime(kind: DataType): Boolean = kind == TimestampType || kind == TimestampNTZType

  def hasBounds(kind: DataType): Boolean =
    kind.isInstanceOf[NumericType] || kind == DateType || isTime(kind)

  /** A timestamp's bounds are whole seconds, so each is moved outwards by one. */
  private def parse(text: String, kind: DataType, outwards: Int): Option[Any] =
    Option(text)
      .flatMap(text => Option(Cast(Literal(text), kind, Some("UTC"), EvalMode.LEGACY).eval()))
      .flatMap {
        case days: Int if kind == DateType => Some(days).filter(_ >= FirstSureDay)
        case micros: Long if isTime(kind) =>
          Some(micros + outwards * MicrosPerSecond)
            .filter(_ >= FirstSureDay * 86400 * MicrosPerSecond)
        case value => Some(value)
      }
}
