package statstore.spark

import java.util.Locale

import scala.concurrent.duration.{DurationLong, FiniteDuration}

import org.apache.spark.network.util.JavaUtils
import org.apache.spark.sql.internal.SQLConf

/** The extension's own settings. A malformed value fails the query, as Spark's own would. */
object Settings {
  val Enabled = "spark.statstore.enabled"
  val Timeout = "spark.statstore.timeout"

  def isEnabled(conf: SQLConf): Boolean =
    read(conf, Enabled, "true", "true or false")(_.toLowerCase(Locale.ROOT).toBoolean)

  /** For all the calls of one query together. */
  def timeout(conf: SQLConf): FiniteDuration =
    read(conf, Timeout, "2s", "from 1ms to 1h, as a whole number with its unit") { text =>
      val time = JavaUtils.timeStringAsMs(text).millis
      require(time >= 1L.milli && time <= 1L.hour)
      time
    }

  private def read[T](conf: SQLConf, key: String, default: String, form: String)(
      parse: String => T
  ): T = {
    val text = conf.getConfString(key, default)
    try parse(text.trim)
    catch {
      case _: IllegalArgumentException =>
        throw new IllegalArgumentException(s"$key must be $form, but is '$text'")
    }
  }
}
