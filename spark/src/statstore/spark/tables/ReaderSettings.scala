package statstore.spark.tables

import java.time.{ZoneId, ZoneOffset}

import org.apache.spark.sql.catalyst.util.DateTimeUtils
import org.apache.spark.sql.internal.SQLConf

import statstore.spark.Planning

/** The settings under which Spark may read files otherwise than `analyze`, which has none. */
object ReaderSettings {
  private val Families = Seq("avro.", "csv.", "json.", "orc.", "parquet.")

  private val OfSpark = (Families ++ Families.map("legacy." + _) ++ Seq(
    "caseSensitive",
    "columnNameOfCorruptRecord",
    "defaultColumn.",
    "legacy.timeParserPolicy"
  )).map("spark.sql." + _)

  // Among those, these are for writing or change only the speed.
  private val Harmless = Seq(
    "compression",
    "fieldId", // Delta sets it. Only Delta's own tables have ids in their schemas.
    "InWrite",
    ".write",
    ".output",
    "Pushdown",
    "Vectorized",
    "BatchSize",
    "mergeSchema"
  )

  private val OfHadoop = Seq(
    "mapreduce.input.linerecordreader.line.maxlength",
    "mapreduce.input.pathFilter.class",
    "orc.force.positional.evolution",
    "parquet.column.index.access",
    "parquet.private.read.filter.predicate",
    "parquet.read.filter",
    "textinputformat.record.delimiter"
  )

  def doubt(planning: Planning): Option[String] = {
    val (session, hadoop) = (planning.conf, planning.spark.sparkContext.hadoopConfiguration)
    session.getAllConfs.keys
      .find(key => OfSpark.exists(key.startsWith) && !Harmless.exists(key.contains))
      .orElse(OfHadoop.find(key => session.contains(key) || hadoop.get(key) != null))
      .map(key => s"$key is set, which may change what Spark reads")
  }

  /** Text, ORC and partition values are read in the session's or the JVM's zone. */
  def isUtc(conf: SQLConf): Boolean =
    Seq(DateTimeUtils.getZoneId(conf.sessionLocalTimeZone), ZoneId.systemDefault)
      .forall(_.normalized == ZoneOffset.UTC)
}
