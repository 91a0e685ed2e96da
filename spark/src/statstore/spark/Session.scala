package statstore.spark

import java.util.WeakHashMap

import org.apache.spark.sql.SparkSession
import org.apache.spark.sql.catalyst.QueryPlanningTracker

import statstore.spark.report.{ActualRows, Report}
import statstore.spark.server.Endpoint

/** What the extension keeps for a Spark session. It must not refer to that, its weak key. */
final class Session private (endpoint: Endpoint) {
  private val queries = new WeakHashMap[QueryPlanningTracker, Planning]
  @volatile private var last = new Report

  /** Spark optimizes each subquery apart, but under the tracker of the whole query. */
  def planning: Planning = synchronized {
    val query = QueryPlanningTracker.get.getOrElse(new QueryPlanningTracker)
    val planning = queries.computeIfAbsent(query, _ => new Planning(endpoint))
    last = planning.report
    planning
  }
}

object Session {
  private val sessions = new WeakHashMap[SparkSession, Session]

  def apply(spark: SparkSession): Session = synchronized {
    sessions.computeIfAbsent(
      spark,
      _ => {
        spark.listenerManager.register(ActualRows)
        new Session(new Endpoint(spark.sessionState.newHadoopConf()))
      }
    )
  }

  def lastReport(spark: SparkSession): Report = Session(spark).last
}
