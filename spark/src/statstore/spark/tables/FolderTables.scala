package statstore.spark.tables

import java.io.FileNotFoundException
import java.nio.ByteBuffer
import java.nio.charset.StandardCharsets.UTF_8
import java.security.MessageDigest
import java.util.Locale

import scala.collection.mutable

import org.apache.hadoop.fs.{FileStatus, Path}
import org.apache.spark.sql.catalyst.InternalRow
import org.apache.spark.sql.catalyst.catalog.{CatalogTable, ExternalCatalogUtils, HiveTableRelation}
import org.apache.spark.sql.catalyst.expressions.{Attribute, Expression}
import org.apache.spark.sql.execution.datasources.HadoopFsRelation
import org.apache.spark.unsafe.types.ByteArray

import statstore.shaded.wire.estimator.{ExactPartition, ExactStatistics}
import statstore.spark.{Declined, Planning}

/** A table that Spark reads with its own readers. Their index has the very files to be read. */
private[tables] final class FileTable(
    table: CatalogTable,
    files: HadoopFsRelation,
    output: Seq[Attribute]
) extends Table {
  def database: String = table.database
  def name: String = table.identifier.table
  def keys: Seq[Attribute] = files.partitionSchema.flatMap(key => output.find(_.name == key.name))
  def columns: Seq[String] = files.dataSchema.map(_.name)

  def parts(planning: Planning, filters: Seq[Expression], known: ExactStatistics): Seq[Part] = {
    val folders = new AnalyzedFolders(known)
    for (folder <- files.location.listFiles(filters, Nil) if folder.files.nonEmpty)
      yield new Part(folder.values, folders.find(folder.files.map(_.fileStatus)))
  }

  def doubt: Option[String] = {
    def lower(options: Map[String, String]) =
      options.toSeq.map { case (key, value) => (key.toLowerCase(Locale.ROOT), value) }
    val stored = lower(table.properties) ++ lower(table.storage.properties)
    val sparksOwn = Set("path", "mergeschema", "partitionoverwritemode")
    val added = lower(files.options).diff(stored).map(_._1).filterNot(sparksOwn)
    if (!files.fileFormat.getClass.getName.startsWith("org.apache.spark.sql.")) {
      Some(s"its reader is ${files.fileFormat.getClass.getName}")
    } else added.headOption.map(option => s"the query reads it with the option $option")
  }
}

/** A table that Spark reads through Hive's SerDes, which list its files only when they run. */
private[tables] final class HiveTable(relation: HiveTableRelation) extends Table {
  private val table = relation.tableMeta

  def database: String = table.database
  def name: String = table.identifier.table
  def keys: Seq[Attribute] = relation.partitionCols
  def columns: Seq[String] = relation.dataCols.map(_.name)
  def doubt: Option[String] = None

  def parts(planning: Planning, filters: Seq[Expression], known: ExactStatistics): Seq[Part] = {
    val state = planning.spark.sessionState
    val zone = state.conf.sessionLocalTimeZone
    val hadoop = state.newHadoopConf()
    val folders = new AnalyzedFolders(known)
    def find(folder: Path) = {
      val limit = planning.listingTime
      if (limit.left.length <= 0) throw new Declined(s"listing its files takes over $limit")
      val files = limit.charge {
        try folder.getFileSystem(hadoop).listStatus(folder).toSeq
        catch { case _: FileNotFoundException => Nil }
      }
      val visible = files.filterNot(file => "._".contains(file.getPath.getName.head))
      if (visible.exists(_.isDirectory)) None
      else if (visible.forall(_.getLen == 0)) Some(new ExactPartition().setRows(0))
      else folders.find(visible.filter(_.getLen > 0))
    }
    if (keys.isEmpty) return Seq(new Part(InternalRow.empty, find(new Path(table.location))))
    val listed = state.catalog.listPartitionsByFilter(table.identifier, filters)
    ExternalCatalogUtils.prunePartitionsByFilter(table, listed, filters, zone).map { partition =>
      // Spark prunes a default partition as NULL, but its SerDe reader gives the name as text.
      val values = partition.toRow(table.partitionSchema, zone)
      new Part(values, if (values.anyNull) None else find(new Path(partition.location)))
    }
  }
}

/** Finds the analysis of just some files, by ExactPartition.listing. */
private[tables] final class AnalyzedFolders(known: ExactStatistics) {
  private val byListing = mutable.Map.empty[((String, String), ByteBuffer), ExactPartition]
  known.partitions.forEach { partition =>
    byListing((placeOf(new Path(partition.location)), partition.listing)) = partition
  }

  def find(files: Seq[FileStatus]): Option[ExactPartition] =
    files.map(_.getPath.getParent).distinct match {
      case Seq(folder) => byListing.get((placeOf(folder), digest(files)))
      case _           => None
    }

  // One store has several schemes, such as s3 and s3a.
  private def placeOf(folder: Path) =
    (Option(folder.toUri.getAuthority).getOrElse(""), folder.toUri.getPath)

  private def digest(files: Seq[FileStatus]): ByteBuffer = {
    val sha = MessageDigest.getInstance("SHA-256")
    for (file <- files.sortBy(_.getPath.getName.getBytes(UTF_8))(ByteArray.compareBinary(_, _))) {
      val millis = file.getModificationTime
      val time = if (file.getPath.toUri.getScheme == "file") millis else millis / 1000
      sha.update(s"${file.getPath.getName}/${file.getLen}/$time/".getBytes(UTF_8))
    }
    ByteBuffer.wrap(sha.digest())
  }
}
