package statstore.spark

import org.apache.spark.sql.SparkSession
import org.apache.spark.sql.internal.SQLConf

import statstore.spark.report.Report
import statstore.spark.server.Questions

/** What the rules share while one query is planned. */
final class Planning(val spark: SparkSession, val server: Questions, val report: Report) {
  def conf: SQLConf = spark.sessionState.conf
}

/** Why one part of a plan is left to Spark, in words for the report. */
final class Declined(reason: String) extends Exception(reason, null, false, false)
