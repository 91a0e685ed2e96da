package statstore.spark

import org.apache.spark.sql.SparkSession
import org.apache.spark.sql.internal.SQLConf

import statstore.spark.report.Report
import statstore.spark.server.{Endpoint, Questions, Server}

/** What the rules share while one query is planned. It is used on the planning thread, whose active
  * session is the query's, and keeps no reference to that.
  */
final class Planning(endpoint: Endpoint) {
  val report = new Report

  lazy val timeout: TimeLimit = new TimeLimit(Settings.timeout(conf))
  lazy val server: Questions = new Questions(Server(endpoint, timeout.whole), timeout)

  /** For the listings that Spark would not have made while it plans. */
  lazy val listingTime: TimeLimit = new TimeLimit(timeout.whole)

  def spark: SparkSession = SparkSession.active
  def conf: SQLConf = SQLConf.get
}

/** Why one part of a plan is left to Spark, in words for the report. */
final class Declined(reason: String) extends Exception(reason, null, false, false)
