package statstore.spark.sql

import scala.collection.mutable

import org.apache.spark.sql.catalyst.expressions._
import org.apache.spark.sql.catalyst.plans._
import org.apache.spark.sql.catalyst.plans.logical._

import statstore.spark.Declined
import statstore.spark.sql.ExpressionText.quote
import statstore.spark.tables.Table

/** Writes one of Spark's plans as a query for the estimator. Plans that differ only in the ids of
  * their columns give the same text. Throws Declined for an operator that has no such form.
  */
final class QueryText {
  private val numbers = mutable.Map.empty[ExprId, Int]
  private val unknowns = mutable.Map.empty[Expression, Int]

  /** The inner join of `inputs`, each under its alias. */
  def ofJoin(inputs: Seq[(String, LogicalPlan)], conditions: Seq[Expression]): String = {
    val from = inputs.map { case (alias, plan) => s"(${query(plan)}) $alias" }.mkString(", ")
    new Source(from, numbered, conditions).select(Nil)
  }

  /** Some columns of a table, under their own names. */
  def ofScan(table: LogicalPlan, columns: Seq[Attribute], conditions: Seq[Expression]): String = {
    val scan = conditions.foldLeft(source(table))(_.where(_))
    scan.selectText(columns.map(scan.writer.text))
  }

  private def numbered(column: Attribute) =
    s"c${numbers.getOrElseUpdate(column.exprId, numbers.size)}"

  private def writerFor(nameOf: Attribute => String) = {
    def queryOf(plan: LogicalPlan) =
      try Some(query(plan))
      catch { case _: Declined => None }
    new ExpressionText(nameOf, queryOf, unknowns)
  }

  /** A FROM and a WHERE clause. */
  private final class Source(
      from: String,
      nameOf: Attribute => String,
      conditions: Seq[Expression] = Nil
  ) {
    val writer: ExpressionText = writerFor(nameOf)

    def where(condition: Expression): Source = new Source(from, nameOf, conditions :+ condition)

    def select(items: Seq[NamedExpression]): String =
      selectText(items.map(item => s"${writer.text(item)} AS ${numbered(item.toAttribute)}"))

    def selectText(items: Seq[String]): String = {
      val list = if (items.isEmpty) "1 AS one" else items.mkString(", ")
      val where = conditions.map(writer.condition).mkString(" WHERE ", " AND ", "")
      s"SELECT $list FROM $from${if (conditions.isEmpty) "" else where}"
    }
  }

  private def query(plan: LogicalPlan): String = plan match {
    case Project(items, child) => source(child).select(items)
    case window: Window =>
      source(window.child).select(window.child.output ++ window.windowExpressions)
    case aggregate: Aggregate if aggregate.groupingExpressions.isEmpty =>
      val items = aggregate.output.map(column => s"stddev(one) AS ${numbered(column)}")
      s"SELECT ${("count(*) AS n" +: items).mkString(", ")} FROM (SELECT 1 AS one) q"
    case aggregate: Aggregate =>
      val input = source(aggregate.child)
      // A number there would be taken for a place in the select list.
      val groups = aggregate.groupingExpressions.map {
        case constant: Literal => s"xxhash64(${input.writer.text(constant)})"
        case group             => input.writer.text(group)
      }
      s"${input.select(aggregate.aggregateExpressions)} GROUP BY ${groups.mkString(", ")}"
    case union: Union =>
      // Spark has not yet removed the branches that a filter emptied.
      val filled = union.children.filterNot(_.maxRows.contains(0L))
      val parts = for (child <- if (filled.isEmpty) union.children else filled) yield {
        val items = child.output.zip(union.output).map { case (own, column) =>
          Alias(own, column.name)(column.exprId)
        }
        s"(${source(child).select(items)})"
      }
      parts.mkString(" UNION ALL ")
    case Limit(IntegerLiteral(count), child)              => s"(${query(child)}) LIMIT $count"
    case _: Sort | _: RepartitionOperation | _: LocalLimit => query(plan.children.head)
    case _: Filter | _: Join | Table(_)                   => source(plan).select(plan.output)
    case _: LeafNode =>
      throw new Declined(s"an input (${plan.nodeName}) is no table of the metastore")
    case _ => throw new Declined(s"the estimator does not know ${plan.nodeName}")
  }

  private def source(plan: LogicalPlan): Source = plan match {
    case Filter(condition, child) => source(child).where(condition)
    case Table(table) =>
      new Source(s"${quote(table.database)}.${quote(table.name)} t", c => s"t.${quote(c.name)}")
    case join: Join =>
      val (left, right) = (query(join.left), query(join.right))
      val on = join.condition.fold("true")(writerFor(numbered).condition)
      new Source(s"($left) l ${keywordOf(join.joinType)} JOIN ($right) r ON $on", numbered)
    case _ => new Source(s"(${query(plan)}) q", numbered)
  }

  private def keywordOf(kind: JoinType) = kind match {
    case _: InnerLike                                             => "INNER"
    case LeftOuter | RightOuter | FullOuter | LeftSemi | LeftAnti => kind.sql
    case _ => throw new Declined(s"the estimator does not know a $kind join")
  }
}
