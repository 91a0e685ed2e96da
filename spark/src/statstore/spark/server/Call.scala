package statstore.spark.server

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

  /** Gives the server's reason if it has no answer. Throws if it cannot be asked. */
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
    val isAnswered = protocol.readFieldBegin().id == 0
    val answer = empty()
    // Each declared exception has its message in field 1, as this one does.
    val refusal = new TApplicationException
    if (isAnswered) answer.read(protocol) else refusal.read(protocol)
    protocol.readFieldBegin()
    if (isAnswered) Right(answer) else Left(new Declined(refusal.getMessage))
  }
}
