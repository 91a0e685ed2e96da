package statstore.spark.joins

import scala.collection.mutable

import org.apache.spark.sql.catalyst.expressions._
import org.apache.spark.sql.catalyst.plans.{InnerLike, LeftAnti, LeftOuter, LeftSemi}
import org.apache.spark.sql.catalyst.plans.logical._

/** Inner joins that follow one another, taken apart so that they can be done in any order. A set
  * of inputs is an Int with a bit for each.
  */
private[joins] final class JoinGroup(root: Join, isSmall: LogicalPlan => Boolean)
    extends PredicateHelper {
  import JoinGroup._

  private val leaves = mutable.ArrayBuffer.empty[LogicalPlan]
  private val conjuncts = mutable.ArrayBuffer.empty[Expression]
  private val found = mutable.ArrayBuffer.empty[Movable]
  private var joins = 0

  val output: Seq[Attribute] = root.output

  val written: Shape =
    if (mayMove(root)) takeApart(root, AttributeSet.empty)
    else {
      conjuncts ++= conjunctsOf(root)
      Pair(input(root.left), input(root.right))
    }

  /** Lowest first. */
  val movables: Seq[Movable] = found.toList

  val inputs: IndexedSeq[LogicalPlan] = {
    val read = root.outputSet ++ AttributeSet(conjuncts) ++ AttributeSet(movables.flatMap(_.reads))
    leaves.map(keepOnly(_, read)).toVector
  }

  val all: Int = (1 << inputs.size) - 1

  val conditions: Seq[Condition] = conjuncts.toList.map(new Condition(_, ownersOf))

  /** Without the equalities that follow from others, which an estimate would count twice. */
  val independentConditions: Seq[Condition] = {
    var classes = Seq.empty[AttributeSet]
    def isNew(a: Attribute, b: Attribute) = {
      val (met, others) = classes.partition(known => known.contains(a) || known.contains(b))
      classes = others :+ met.foldLeft(AttributeSet(Seq(a, b)))(_ ++ _)
      !met.exists(known => known.contains(a) && known.contains(b))
    }
    conditions.filter(_.expression match {
      case EqualTo(a: Attribute, b: Attribute) => isNew(a, b)
      case _                                   => true
    })
  }

  /** Expressions that the equalities make equal have one number. */
  val keyNumbers: Map[Expression, Int] =
    conditions.zipWithIndex.foldLeft(Map.empty[Expression, Int]) { case (numbers, (one, index)) =>
      val sides = one.sides.map(_._1.canonicalized)
      val merged = sides.flatMap(numbers.get).toSet
      numbers.map { case (key, number) => (key, if (merged(number)) index else number) } ++
        sides.map(_ -> index)
    }

  def keyNumberOf(condition: Condition): Option[Int] =
    condition.sides.headOption.map(side => keyNumbers(side._1.canonicalized))

  def isWithinAnInput(plan: LogicalPlan): Boolean =
    (leaves ++ movables.flatMap(_.other)).exists(_.exists(_ eq plan))

  def ownersOf(columns: AttributeSet): Int =
    inputs.indices.filter(i => columns.exists(inputs(i).outputSet.contains)).map(1 << _).sum

  /** Each column of the inputs, its input, and the inputs to be joined before it can go. */
  private lazy val lifetimes: Seq[(Attribute, Int, Int)] = {
    val kept = root.outputSet ++ AttributeSet(movables.flatMap(_.reads))
    for (input <- inputs.indices; column <- inputs(input).output) yield {
      val readers = conditions.filter(_.expression.references.contains(column)).map(_.inputs)
      (column, 1 << input, if (kept.contains(column)) -1 else readers.foldLeft(0)(_ | _))
    }
  }

  /** The columns that the join of these inputs must pass on. */
  def carriedBy(set: Int): Seq[Attribute] =
    for ((column, owner, readers) <- lifetimes if (owner & set) != 0 && (readers & ~set) != 0)
      yield column

  /** `above` holds the columns that the conditions above `plan` read. */
  private def takeApart(plan: LogicalPlan, above: AttributeSet): Shape = plan match {
    case join: Join if joins + 1 < MostInputs && isCandidate(join) && mayMove(join) =>
      joins += 1
      val read = above ++ join.references
      val shape = Pair(takeApart(join.left, read), takeApart(join.right, read))
      conjuncts ++= conjunctsOf(join)
      shape
    case join: Join if isMovable(join, above) => lift(join, None, above)
    case Filter(test, join: Join) if isMovable(join, above) && CannotFail(test) =>
      lift(join, Some(test), above)
    case Filter(condition, child) if mayLift(splitConjunctivePredicates(condition)) =>
      val (costly, others) = splitConjunctivePredicates(condition).partition(isCostly)
      val rest = others.reduceOption(And).fold(child)(Filter(_, child))
      val shape = takeApart(rest, above ++ AttributeSet(costly))
      found ++= costly.map { test =>
        new Movable(test.references, false, None)((input, _) => Filter(test, input))
      }
      shape
    case Project(items, child @ (_: Join | _: Filter)) if items.forall(_.isInstanceOf[Attribute]) =>
      takeApart(child, above)
    case _ => input(plan)
  }

  /** `test` is of the join's rows, as in LEFT JOIN b ... WHERE b.id IS NULL. */
  private def lift(join: Join, test: Option[Expression], above: AttributeSet): Shape = {
    val reads = join.references ++ AttributeSet(test)
    val shape = takeApart(join.left, above ++ reads)
    found += new Movable(reads, join.joinType == LeftOuter, Some(join.right))((left, right) =>
      test.foldRight[LogicalPlan](join.copy(left = left, right = right.get))(Filter(_, _))
    )
    shape
  }

  private def input(plan: LogicalPlan): Shape = {
    leaves += plan
    One(leaves.size - 1)
  }

  private def conjunctsOf(join: Join) = join.condition.toSeq.flatMap(splitConjunctivePredicates)

  /** In another place, a condition would see rows that it never saw, and might fail on those. */
  private def mayMove(join: Join) = join.condition.forall(CannotFail(_))

  private def isMovable(join: Join, above: AttributeSet) =
    join.hint == JoinHint.NONE && mayMove(join) && !join.right.output.exists(above.contains) &&
      (join.joinType match {
        case LeftOuter           => true
        case LeftSemi | LeftAnti => !isSmall(join.right)
        case _                   => false
      })

  /** A subquery that stays behind would meet the rows that a lifted one had removed. */
  private def mayLift(tests: Seq[Expression]) =
    tests.exists(isCostly) &&
      tests.filter(SubqueryExpression.hasInOrCorrelatedExistsSubquery).forall(isCostly)

  /** Spark will make a join of it, for which the input is shuffled. */
  private def isCostly(test: Expression): Boolean = test match {
    case Not(exists: Exists) => isCostly(exists)
    case exists: Exists =>
      exists.hint.isEmpty && exists.joinCond.nonEmpty && exists.joinCond.forall(CannotFail(_)) &&
      !isSmall(exists.plan)
    case InSubquery(values, list) =>
      list.hint.isEmpty && (values ++ list.joinCond).forall(CannotFail(_)) && !isSmall(list.plan)
    case _ => false
  }
}

private[joins] object JoinGroup extends PredicateHelper {

  /** The estimator's limit. */
  val MostInputs = 30

  sealed trait Shape
  final case class One(input: Int) extends Shape
  final case class Pair(left: Shape, right: Shape) extends Shape

  final class Condition(val expression: Expression, ownersOf: AttributeSet => Int) {
    val inputs: Int = ownersOf(expression.references)

    /** The two sides of an equality, each with the inputs that it reads. */
    val sides: Seq[(Expression, Int)] = expression match {
      case Equality(a, b) if a.references.nonEmpty && b.references.nonEmpty =>
        Seq(a, b).map(side => (side, ownersOf(side.references)))
      case _ => Nil
    }

    private val first = sides.headOption.fold(-1)(_._2)
    private val second = sides.lastOption.fold(-1)(_._2)

    def isKeyOf(left: Int, right: Int): Boolean =
      ((first & ~left) | (second & ~right)) == 0 || ((first & ~right) | (second & ~left)) == 0
  }

  /** An outer, semi or anti join that keeps the columns of some of the group's inputs. It gives the
    * same result anywhere above those. Only an outer join `mayGrow`.
    */
  final class Movable(
      val reads: AttributeSet,
      val mayGrow: Boolean,
      val other: Option[LogicalPlan]
  )(val over: (LogicalPlan, Option[LogicalPlan]) => LogicalPlan)

  /** An inner join with an equality between its sides, and no hint. */
  def isCandidate(join: Join): Boolean = {
    def isOf(side: LogicalPlan, key: Expression) = key.references.nonEmpty && canEvaluate(key, side)
    join.joinType.isInstanceOf[InnerLike] && join.hint == JoinHint.NONE &&
    join.condition.toSeq.flatMap(splitConjunctivePredicates).exists {
      case Equality(a, b) =>
        (isOf(join.left, a) && isOf(join.right, b)) || (isOf(join.left, b) && isOf(join.right, a))
      case _ => false
    }
  }

  def keepOnly(plan: LogicalPlan, columns: AttributeSet): LogicalPlan =
    if (plan.output.forall(columns.contains)) plan
    else {
      plan match {
        case Project(items, child) =>
          Project(items.filter(item => columns.contains(item.toAttribute)), child)
        case _ => Project(plan.output.filter(columns.contains), plan)
      }
    }
}
