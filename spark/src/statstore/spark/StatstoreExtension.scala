package statstore.spark

import org.apache.spark.sql.SparkSessionExtensions

import statstore.spark.joins.HashSmallShuffles
import statstore.spark.report.ReportFunction

/** What `spark.sql.extensions` names. docs/spark-extension.md says what it does. */
final class StatstoreExtension extends (SparkSessionExtensions => Unit) {
  override def apply(extensions: SparkSessionExtensions): Unit = {
    extensions.injectPreCBORule(new PlanWithStatistics(_))
    extensions.injectRuntimeOptimizerRule(_ => HashSmallShuffles)
    extensions.injectTableFunction(ReportFunction.describe(Session.lastReport))
  }
}
