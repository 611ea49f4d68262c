//! A connection of our own to a Pulsar broker, for one consumer.
//!
//! The library's consumer will not do. It decompresses each entry before its caller sees it, without
//! limit, and so cannot read a chunk of a compressed message. Its frames and its lookups are used.

use futures::{SinkExt, StreamExt};
use pulsar::BrokerAddress;
use pulsar::message::{Codec, Message as Frame};
use pulsar::proto::base_command::Type;
use pulsar::proto::{
    AuthData, BaseCommand, CommandAuthResponse, CommandConnect, CommandPing, CommandPong,
};
use tokio::io::{AsyncRead, AsyncWrite};
use tokio::net::TcpStream;
use tokio_native_tls::native_tls::{Certificate, TlsConnector};
use tokio_util::codec::Framed;

use super::client::{PulsarSettings, TOKEN_METHOD};
use crate::bus::{BusError, unavailable};

/// The one that the library speaks, whose frames its codec reads.
const PROTOCOL_VERSION: i32 = 12;
const PLAIN_PORT: u16 = 6650;
const TLS_PORT: u16 = 6651;

trait Socket: AsyncRead + AsyncWrite + Send + Unpin {}

impl<T: AsyncRead + AsyncWrite + Send + Unpin> Socket for T {}

pub(super) struct Connection {
    frames: Framed<Box<dyn Socket>, Codec>,
    token: Option<Vec<u8>>,
}

impl Connection {
    pub async fn open(broker: &BrokerAddress, settings: &PulsarSettings) -> Result<Self, BusError> {
        let socket = open_socket(broker, settings).await?;
        let token = settings.token.clone().map(String::into_bytes);
        let connect = CommandConnect {
            client_version: concat!("quire-", env!("CARGO_PKG_VERSION")).into(),
            protocol_version: Some(PROTOCOL_VERSION),
            auth_method_name: token.is_some().then(|| TOKEN_METHOD.into()),
            auth_data: token.clone(),
            proxy_to_broker_url: broker.proxy.then(|| broker.broker_url.clone()),
            ..CommandConnect::default()
        };
        let mut connection = Self { frames: Framed::new(socket, Codec), token };
        connection.send(BaseCommand { connect: Some(connect), ..command(Type::Connect) }).await?;
        connection.await_answer(Type::Connected).await?;
        Ok(connection)
    }

    pub async fn send(&mut self, command: BaseCommand) -> Result<(), BusError> {
        self.frames.send(Frame { command, payload: None }).await.map_err(unavailable)
    }

    pub async fn ping(&mut self) -> Result<(), BusError> {
        self.send(BaseCommand { ping: Some(CommandPing {}), ..command(Type::Ping) }).await
    }

    /// Safe to cancel. Pass each frame to [`Connection::react`].
    pub async fn receive(&mut self) -> Result<Frame, BusError> {
        let frame = self.frames.next().await;
        frame.ok_or_else(|| unavailable("the connection was lost"))?.map_err(unavailable)
    }

    /// Answers the broker's questions. Fails if it has refused a request or closed the consumer.
    pub async fn react(&mut self, heard: &BaseCommand) -> Result<(), BusError> {
        if let Some(error) = &heard.error {
            return Err(unavailable(format!("{}: {}", error.error().as_str_name(), error.message)));
        }
        match heard.r#type() {
            Type::CloseConsumer => Err(unavailable("it closed the consumer")),
            Type::Ping => {
                self.send(BaseCommand { pong: Some(CommandPong {}), ..command(Type::Pong) }).await
            }
            Type::AuthChallenge => {
                let auth_method_name = Some(TOKEN_METHOD.into());
                let response = Some(AuthData { auth_method_name, auth_data: self.token.clone() });
                let auth_response = Some(CommandAuthResponse { response, ..Default::default() });
                self.send(BaseCommand { auth_response, ..command(Type::AuthResponse) }).await
            }
            _ => Ok(()),
        }
    }

    /// Gives the frames that came before the answer.
    pub async fn await_answer(&mut self, answer: Type) -> Result<Vec<Frame>, BusError> {
        let mut earlier = Vec::new();
        loop {
            let frame = self.receive().await?;
            if frame.command.r#type() == answer {
                return Ok(earlier);
            }
            self.react(&frame.command).await?;
            earlier.push(frame);
        }
    }
}

/// The caller adds the field of this type.
pub(super) fn command(kind: Type) -> BaseCommand {
    BaseCommand { r#type: kind.into(), ..BaseCommand::default() }
}

async fn open_socket(
    broker: &BrokerAddress,
    settings: &PulsarSettings,
) -> Result<Box<dyn Socket>, BusError> {
    let is_tls = broker.url.scheme() == "pulsar+ssl";
    // A URL has brackets around an IPv6 address.
    let host = broker.url.host_str().unwrap_or_default().trim_matches(['[', ']']);
    let port = broker.url.port().unwrap_or(if is_tls { TLS_PORT } else { PLAIN_PORT });
    let socket = TcpStream::connect((host, port)).await.map_err(unavailable)?;
    socket.set_nodelay(true).map_err(unavailable)?;
    if !is_tls {
        return Ok(Box::new(socket));
    }
    let mut tls = TlsConnector::builder();
    if let Some(pem) = &settings.authorities {
        for authority in Certificate::stack_from_pem(pem).map_err(unavailable)? {
            tls.add_root_certificate(authority);
        }
    }
    let tls = tokio_native_tls::TlsConnector::from(tls.build().map_err(unavailable)?);
    Ok(Box::new(tls.connect(host, socket).await.map_err(unavailable)?))
}
