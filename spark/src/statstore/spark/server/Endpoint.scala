package statstore.spark.server

import java.io.FileInputStream
import java.net.{InetSocketAddress, Socket, URI}
import java.security.{KeyStore, PrivilegedExceptionAction}
import java.util.Collections
import javax.net.ssl.{KeyManagerFactory, SSLContext, SSLSocket, TrustManagerFactory}
import javax.security.auth.callback.{Callback, NameCallback, PasswordCallback}
import javax.security.sasl.Sasl

import org.apache.hadoop.conf.Configuration
import org.apache.hadoop.security.{SecurityUtil, UserGroupInformation}

import statstore.shaded.thrift.transport.{TSaslClientTransport, TSocket, TTransport}

/** Where the servers are and how to log in, from the settings of Hive's client. */
final class Endpoint(hadoop: Configuration) {
  private def setting(name: String) =
    Option(hadoop.getTrimmed(s"hive.metastore.$name")).filter(_.nonEmpty)
  private def isOn(name: String) = setting(name).exists(_.equalsIgnoreCase("true"))

  val uris: Seq[String] = setting("uris").toSeq.flatMap(_.split(',')).map(_.trim)

  /** Endpoints with equal identities may share connections. */
  val identity: Seq[String] = uris ++ Endpoint.LoginSettings.map(setting(_).getOrElse(""))

  def open(uri: String): TTransport = {
    val address = new URI(uri)
    val socket = new Socket
    try {
      val port = if (address.getPort < 0) Endpoint.DefaultPort else address.getPort
      socket.connect(new InetSocketAddress(address.getHost, port), Endpoint.ConnectMillis)
      socket.setSoTimeout(Endpoint.ReadMillis)
      val plain = new TSocket(if (isOn("use.SSL")) encrypt(socket, address.getHost) else socket)
      logIn(plain, address.getHost)
    } catch {
      case error: Throwable =>
        socket.close()
        throw error
    }
  }

  private def encrypt(socket: Socket, host: String): Socket = {
    val trusted = TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm)
    val password = hadoop.getPassword("hive.metastore.truststore.password")
    trusted.init(setting("truststore.path").map(loadKeys(_, password)).orNull)
    // Hive's client has no setting for a certificate of its own, so the JVM's are used.
    val own = sys.props.get("javax.net.ssl.keyStore").map { path =>
      val secret = sys.props.getOrElse("javax.net.ssl.keyStorePassword", "").toCharArray
      val keys = KeyManagerFactory.getInstance(KeyManagerFactory.getDefaultAlgorithm)
      keys.init(loadKeys(path, secret), secret)
      keys.getKeyManagers
    }
    val context = SSLContext.getInstance("TLS")
    context.init(own.orNull, trusted.getTrustManagers, null)
    val encrypted = context.getSocketFactory
      .createSocket(socket, host, socket.getPort, true)
      .asInstanceOf[SSLSocket]
    val parameters = encrypted.getSSLParameters
    parameters.setEndpointIdentificationAlgorithm("HTTPS")
    encrypted.setSSLParameters(parameters)
    encrypted
  }

  private def loadKeys(path: String, password: Array[Char]): KeyStore = {
    val keys = KeyStore.getInstance(KeyStore.getDefaultType)
    val file = new FileInputStream(path)
    try keys.load(file, password)
    finally file.close()
    keys
  }

  private def logIn(socket: TSocket, host: String): TTransport =
    if (isOn("sasl.enabled")) {
      val principal = SecurityUtil.getServerPrincipal(setting("kerberos.principal").orNull, host)
      val names = principal.split("[/@]")
      val levels = Collections.singletonMap(Sasl.QOP, "auth-conf,auth-int,auth")
      val login: PrivilegedExceptionAction[TTransport] = () =>
        opened(new TSaslClientTransport("GSSAPI", null, names(0), names(1), levels, null, socket))
      UserGroupInformation.getLoginUser.doAs(login)
    } else if (setting("client.auth.mode").exists(_.equalsIgnoreCase("PLAIN"))) {
      opened(new TSaslClientTransport("PLAIN", null, null, null, null, givePassword(_), socket))
    } else socket

  private def opened(transport: TTransport): TTransport = {
    transport.open()
    transport
  }

  private def givePassword(callbacks: Array[Callback]): Unit = {
    val user = setting("client.plain.username").orNull
    callbacks.foreach {
      case name: NameCallback         => name.setName(user)
      case password: PasswordCallback => password.setPassword(hadoop.getPassword(user))
      case _                          =>
    }
  }
}

object Endpoint {
  private val DefaultPort = 9083
  private val ConnectMillis = 5000
  // No query waits this long. It frees the thread of a call that was given up.
  private val ReadMillis = 60000
  private val LoginSettings = Seq(
    "use.SSL",
    "truststore.path",
    "sasl.enabled",
    "kerberos.principal",
    "client.auth.mode",
    "client.plain.username"
  )
}
