package statstore.spark.server

import java.io.IOException

import statstore.shaded.thrift.{TApplicationException, TBase}
import statstore.shaded.thrift.protocol.{TBinaryProtocol, TField, TMessage, TMessageType}
import statstore.shaded.thrift.protocol.{TStruct, TType}
import statstore.shaded.thrift.transport.TTransport
import statstore.shaded.wire.estimator.EstimatorRequest
import statstore.spark.Declined

/** One of the estimator's calls in statstore.thrift. Its generated client would bring the whole
  * metastore API with it.
  */
final class Call[T <: TBase[_, _]](method: String, request: EstimatorRequest, empty: () => T) {

  /** Gives the server's reason if it refuses the request itself. Throws if it fails otherwise. */
  def send(transport: TTransport): Either[Declined, T] = {
    val protocol = new TBinaryProtocol(transport)
    protocol.writeMessageBegin(new TMessage(method, TMessageType.CALL, 0))
    protocol.writeStructBegin(new TStruct)
    protocol.writeFieldBegin(new TField("request", TType.STRUCT, 1))
    request.write(protocol)
    protocol.writeFieldStop()
    transport.flush()

    if (protocol.readMessageBegin().`type` == TMessageType.EXCEPTION) {
      throw TApplicationException.readFrom(protocol)
    }
    val outcome = protocol.readFieldBegin().id
    val answer = empty()
    // Each declared exception has its message in field 1, as this one does.
    val refusal = new TApplicationException
    if (outcome == Call.Success) answer.read(protocol) else refusal.read(protocol)
    protocol.readFieldBegin()
    if (outcome == Call.Failed) throw new IOException(refusal.getMessage)
    if (outcome == Call.Success) Right(answer) else Left(new Declined(refusal.getMessage))
  }
}

private[server] object Call {
  val Success = 0
  val Failed = 3
}
