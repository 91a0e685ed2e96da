package statstore.spark.scans

import java.time.{LocalDate, ZoneId, ZoneOffset}
import java.util.Locale

import org.apache.spark.sql.catalyst.expressions.{Attribute, Cast, EvalMode, Literal}
import org.apache.spark.sql.catalyst.util.{CharVarcharUtils, DateTimeUtils}
import org.apache.spark.sql.types._

import statstore.shaded.wire.estimator.{ExactPartition, ExactStatistics}
import statstore.spark.{Declined, Planning}
import statstore.spark.tables.TableScan

/** What a column holds in one partition. `range` has Spark's own values, between which all lie. */
private[scans] final case class Figures(values: Long, nulls: Long, range: Option[(Any, Any)])

/** The statistics on which a result may rest: those of columns that this session reads just as
  * `analyze` did. Throws Declined if it may read the whole table otherwise.
  */
private[scans] final class ExactReading(
    planning: Planning,
    scan: TableScan,
    columns: Seq[Attribute]
) {
  import ExactReading._

  private val conf = planning.conf

  for (doubt <- scan.table.doubt.orElse(doubtOfSettings)) throw new Declined(doubt)
  for (key <- scan.table.keys if !isUnderstood(key)) throw new Declined(notUnderstood(key))

  val known: ExactStatistics = scan.statistics(planning, columns)

  if (known.partitions.isEmpty) throw new Declined(known.reason)
  if (!known.column_names.toArray.toSeq.startsWith(scan.table.columns.map(lower))) {
    throw new Declined("this session knows other columns of it than the server; run REFRESH TABLE")
  }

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
      case kind if isTime(kind) =>
        Seq(DateTimeUtils.getZoneId(conf.sessionLocalTimeZone), ZoneId.systemDefault)
          .forall(_.normalized == ZoneOffset.UTC)
      case _: NumericType => true
      case kind           => Seq(StringType, BinaryType, BooleanType, DateType).contains(kind)
    })

  private def doubtOfSettings: Option[String] =
    conf.getAllConfs.keys
      .find(key => ReaderSettings.exists(key.startsWith) && !HarmlessSettings.exists(key.contains))
      .map(key => s"$key is set, which may change what Spark reads")
}

private[scans] object ExactReading {
  private val ReaderSettings = Seq(
    "caseSensitive",
    "avro.",
    "csv.",
    "json.",
    "orc.",
    "parquet.",
    "legacy.avro.",
    "legacy.csv.",
    "legacy.json.",
    "legacy.parquet.",
    "legacy.timeParserPolicy",
    "columnNameOfCorruptRecord",
    "defaultColumn."
  ).map("spark.sql." + _)

  // They are for writing, or change only the speed.
  private val HarmlessSettings = Seq(
    "compression",
    "InWrite",
    ".write",
    ".output",
    "Pushdown",
    "Vectorized",
    "BatchSize",
    "mergeSchema"
  )

  // Older calendars and time zones differ between writers.
  private val FirstSureDay = LocalDate.of(1900, 1, 2).toEpochDay
  private val MicrosPerSecond = 1000000L

  def isTime(kind: DataType): Boolean = kind == TimestampType || kind == TimestampNTZType

  def hasBounds(kind: DataType): Boolean =
    kind.isInstanceOf[NumericType] || kind == DateType || isTime(kind)

  private def lower(name: String) = name.toLowerCase(Locale.ROOT)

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
