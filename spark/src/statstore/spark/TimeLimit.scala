package statstore.spark

import scala.concurrent.duration.{Deadline, FiniteDuration}

/** The time that one query may spend on one kind of work, in all. */
final class TimeLimit(val whole: FiniteDuration) {
  private var spent = whole * 0L

  def left: FiniteDuration = whole - spent

  def charge[T](work: => T): T = {
    val start = Deadline.now
    try work
    finally spent += Deadline.now - start
  }

  override def toString: String = s"${whole.toMillis} ms"
}
