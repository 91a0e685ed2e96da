package statstore.spark.server

import java.util.concurrent.{ArrayBlockingQueue, Callable, ConcurrentHashMap, ExecutionException}
import java.util.concurrent.{Executors, TimeUnit, TimeoutException}

import scala.concurrent.duration.{Deadline, DurationInt, FiniteDuration}
import scala.util.{Success, Try}

import org.slf4j.LoggerFactory

import statstore.shaded.thrift.TBase
import statstore.shaded.thrift.transport.TTransport
import statstore.spark.Declined

/** The server cannot help now, so the whole plan is left to Spark. */
final class Unavailable(reason: String) extends Exception(reason, null, false, false)

/** The connections to one metastore, shared by the sessions that have the same `timeout`. After a
  * call has failed or been late, no query waits until one in the background is answered in time.
  */
final class Server private (endpoint: Endpoint, timeout: FiniteDuration) {
  import Server._

  private val idle = new ArrayBlockingQueue[TTransport](MostIdle)
  private var outage: Option[Outage] = None
  private var pause = ShortestPause
  private var troubleForgotten = Deadline.now

  /** `patience` is what the query has left of the timeout. */
  def ask[T <: TBase[_, _]](call: Call[T], patience: FiniteDuration): Either[Declined, T] = {
    if (endpoint.uris.isEmpty) throw new Unavailable("hive.metastore.uris is not set")
    refuseDuringOutage(call)
    val task: Callable[Either[Declined, T]] = () => send(call)
    try threads.submit(task).get(patience.toNanos, TimeUnit.NANOSECONDS)
    catch {
      case _: TimeoutException if patience < timeout / 2 =>
        throw new Unavailable(s"the query's calls took over ${timeout.toMillis} ms together")
      case _: TimeoutException => throw beginOutage(s"did not answer within ${timeout.toMillis} ms")
      case error: ExecutionException => throw beginOutage(s"failed: ${error.getCause}")
    }
  }

  private def send[T <: TBase[_, _]](call: Call[T]): Either[Declined, T] = {
    def over(connect: () => TTransport) = Try(connect()).flatMap { transport =>
      val answer = Try(call.send(transport))
      if (answer.isFailure || !idle.offer(transport)) transport.close()
      answer
    }
    // An idle connection may be to a server that has since stopped.
    val ways = Option(idle.poll()).map(kept => () => kept).toSeq ++
      endpoint.uris.map(uri => () => endpoint.open(uri))
    ways.tail.foldLeft(over(ways.head))((sent, way) => sent.orElse(over(way))).get
  }

  private def beginOutage(event: String): Unavailable = synchronized {
    val reason = s"the server at ${endpoint.uris.mkString(",")} $event"
    if (outage.isEmpty) {
      log.warn(s"Planning without statstore until it answers again, as $reason")
      pauseAgain(reason)
    }
    new Unavailable(reason)
  }

  private def pauseAgain(reason: String): Unit = synchronized {
    pause = if (troubleForgotten.isOverdue()) ShortestPause else (pause * 2).min(LongestPause)
    troubleForgotten = (LongestPause * 2).fromNow
    outage = Some(Outage(reason, Some(pause.fromNow)))
  }

  private def refuseDuringOutage[T <: TBase[_, _]](call: Call[T]): Unit =
    synchronized {
      for (Outage(reason, nextTry) <- outage) {
        if (nextTry.exists(_.isOverdue())) {
          outage = Some(Outage(reason, None))
          threads.execute(() => tryAgain(call, timeout.fromNow, reason))
        }
        throw new Unavailable(s"not asked, as $reason")
      }
    }

  private def tryAgain[T <: TBase[_, _]](call: Call[T], deadline: Deadline, reason: String): Unit =
    Try(send(call)) match {
      case Success(_) if deadline.hasTimeLeft() => synchronized { outage = None }
      case _                                    => pauseAgain(reason)
    }
}

object Server {
  private val MostIdle = 4
  private val ShortestPause = 2.seconds
  private val LongestPause = 5.minutes

  /** It has no `nextTry` while one is under way. */
  private final case class Outage(reason: String, nextTry: Option[Deadline])

  private val log = LoggerFactory.getLogger(classOf[Server])
  private val servers = new ConcurrentHashMap[(Seq[String], FiniteDuration), Server]
  private val threads = Executors.newCachedThreadPool { (task: Runnable) =>
    val thread = new Thread(task, "statstore-call")
    thread.setDaemon(true)
    thread
  }

  def apply(endpoint: Endpoint, timeout: FiniteDuration): Server =
    servers.computeIfAbsent((endpoint.identity, timeout), _ => new Server(endpoint, timeout))
}
