package org.apache.spark.statstore

import java.util.concurrent.TimeoutException

import org.apache.spark.SparkContext

/** In Spark's package, as its listener bus is private to that. */
object Listeners {
  private val PatienceMillis = 2000L

  /** Returns when the listeners have heard of all that has ended, or sooner on a busy driver. */
  def awaitEvents(context: SparkContext): Unit =
    try context.listenerBus.waitUntilEmpty(PatienceMillis)
    catch { case _: TimeoutException => }
}
