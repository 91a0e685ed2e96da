package statstore.spark.server

import scala.collection.mutable

import statstore.shaded.thrift.TBase
import statstore.shaded.wire.estimator.{EstimatorRequest, ExactStatistics, SqlDialect}
import statstore.shaded.wire.estimator.SubjoinsResult
import statstore.spark.{Declined, TimeLimit}

/** The calls of one query, which share its time limit. They throw Declined or Unavailable.
  *
  * A question is asked once, so that parts of a plan that are alike stay so and Spark runs one.
  */
final class Questions(server: Server, limit: TimeLimit) {
  private val answers = mutable.Map.empty[(String, EstimatorRequest), Either[Declined, Any]]

  def subjoins(sql: String, inputs: Seq[String], most: Int): SubjoinsResult = {
    val request = requestOf(sql).setMost_subjoins(most)
    inputs.foreach(request.addToJoin_inputs)
    ask("subjoins", request, () => new SubjoinsResult)
  }

  def exactStatistics(sql: String): ExactStatistics =
    ask("get_exact_statistics", requestOf(sql), () => new ExactStatistics)

  private def requestOf(sql: String) =
    new EstimatorRequest().setSql(sql).setDialect(SqlDialect.SPARK)

  private def ask[T <: TBase[_, _]](method: String, request: EstimatorRequest, empty: () => T): T =
    synchronized {
      def call = limit.charge(server.ask(new Call(method, request, empty), limit.left))
      answers.getOrElseUpdate((method, request), call).fold(throw _, _.asInstanceOf[T])
    }
}
