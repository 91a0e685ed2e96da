package statstore.spark.report

import org.apache.spark.sql.catalyst.plans.logical.{HintInfo, Join, JoinStrategyHint}
import org.apache.spark.sql.catalyst.trees.TreeNodeTag

/** The hint on each join that the extension has planned. Spark reorders no join that has a hint,
  * even one without a strategy, and EXPLAIN EXTENDED prints it. It equals a plain hint, so plans
  * that are alike stay equal.
  */
final class Advice(chosen: Option[JoinStrategyHint], val step: Step) extends HintInfo(chosen) {
  override def toString: String = {
    val strategy = chosen.fold("")(name => s"strategy=$name, ")
    s"(${strategy}statstore: ${Report.count(step.estimate.getOrElse(0), "row")}; ${step.reason})"
  }
}

object Advice {
  // Some of Spark's rules keep only a join's hints, and others only its tags.
  private val Tag = TreeNodeTag[Step]("statstore")

  def tag(join: Join): Join = {
    stepOf(join).foreach(join.setTagValue(Tag, _))
    join
  }

  def stepOf(join: Join): Option[Step] =
    (join.hint.leftHint ++ join.hint.rightHint)
      .collectFirst { case advice: Advice => advice.step }
      .orElse(join.getTagValue(Tag))
}
