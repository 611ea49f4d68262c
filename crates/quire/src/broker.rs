//! The flags that find a processor on the bus, shared by `run`, `submit` and `replay`.

use std::path::PathBuf;
use std::sync::Arc;

use anyhow::{Context, bail, ensure};
use clap::builder::{NonEmptyStringValueParser, RangedU64ValueParser};
use quire_flow::bus::{
    Bus, DEFAULT_MAX_MESSAGE_BYTES, KafkaBus, KafkaSettings, PulsarBus, PulsarSettings, RabbitBus,
    RabbitSettings, RefusalLogger,
};

pub const DEFAULT_INPUT_TOPIC: &str = "persistent://public/default/quire-documents";
pub const DEFAULT_FAILURES_TOPIC: &str = "persistent://public/default/quire-failures";
/// Bytes that a failure record or a status may need, so that one can always be sent.
const MIN_MESSAGE_BYTES: u64 = 64 * 1024;

static REFUSAL_LOGGER: RefusalLogger = RefusalLogger {
    token_advice: "see --pulsar-api-key",
    certificate_advice: "see --pulsar-ca-file",
};

#[derive(clap::Args)]
#[command(next_help_heading = "Broker")]
pub struct BrokerOptions {
    /// The processor's name in config, subscriptions, logs and metrics
    #[arg(long, default_value = "document-decoder", value_parser = NonEmptyStringValueParser::new())]
    pub id: String,
    /// pulsar, rabbitmq or kafka
    #[arg(long, env = "PUBSUB_BACKEND", value_name = "NAME", default_value = "pulsar")]
    pubsub_backend: String,
    /// pulsar://HOST:PORT, or pulsar+ssl://HOST:PORT for TLS
    #[arg(short, long, env = "PULSAR_HOST", hide_env_values = true, value_name = "URL")]
    #[arg(default_value = "pulsar://pulsar:6650")]
    pulsar_host: String,
    /// A token for Pulsar's token authentication
    #[arg(long, env = "PULSAR_API_KEY", hide_env_values = true, value_name = "SECRET")]
    pulsar_api_key: Option<String>,
    /// Certificates in PEM to trust for TLS, besides the public authorities
    #[arg(long, env = "PULSAR_CA_FILE", value_name = "FILE")]
    pulsar_ca_file: Option<PathBuf>,
    /// Not supported
    #[arg(long, value_name = "NAME")]
    pulsar_listener: Option<String>,
    #[arg(long, env = "RABBITMQ_HOST", value_name = "HOST", default_value = "rabbitmq")]
    rabbitmq_host: String,
    // Text, because Kubernetes sets this variable to a URL wherever a service is named `rabbitmq`.
    #[arg(long, env = "RABBITMQ_PORT", value_name = "PORT", default_value = "5672")]
    rabbitmq_port: String,
    #[arg(long, env = "RABBITMQ_VHOST", value_name = "NAME", default_value = "/")]
    rabbitmq_vhost: String,
    #[arg(long, env = "RABBITMQ_USERNAME", value_name = "NAME", default_value = "guest")]
    rabbitmq_username: String,
    #[arg(long, env = "RABBITMQ_PASSWORD", hide_env_values = true, value_name = "SECRET")]
    #[arg(default_value = "guest", hide_default_value = true, allow_hyphen_values = true)]
    rabbitmq_password: String,
    /// HOST:PORT, or several with commas
    #[arg(
        long,
        env = "KAFKA_BOOTSTRAP_SERVERS",
        value_name = "HOSTS",
        default_value = "kafka:9092"
    )]
    kafka_bootstrap_servers: String,
    /// PLAINTEXT, SSL, SASL_PLAINTEXT or SASL_SSL
    #[arg(long, env = "KAFKA_SECURITY_PROTOCOL", value_name = "NAME", default_value = "PLAINTEXT")]
    kafka_security_protocol: String,
    /// PLAIN, SCRAM-SHA-256 or SCRAM-SHA-512 [default: PLAIN]
    #[arg(long, env = "KAFKA_SASL_MECHANISM", value_name = "NAME")]
    kafka_sasl_mechanism: Option<String>,
    #[arg(long, env = "KAFKA_SASL_USERNAME", value_name = "NAME")]
    kafka_sasl_username: Option<String>,
    #[arg(long, env = "KAFKA_SASL_PASSWORD", hide_env_values = true, value_name = "SECRET")]
    #[arg(allow_hyphen_values = true)]
    kafka_sasl_password: Option<String>,
    /// Certificates in PEM to trust for TLS, in place of the system's
    #[arg(long, env = "KAFKA_CA_FILE", value_name = "FILE")]
    kafka_ca_file: Option<PathBuf>,
    /// The largest message that the broker takes
    #[arg(long, env = "QUIRE_MAX_MESSAGE_BYTES", value_name = "BYTES")]
    #[arg(default_value_t = DEFAULT_MAX_MESSAGE_BYTES)]
    #[arg(value_parser = RangedU64ValueParser::<usize>::new().range(MIN_MESSAGE_BYTES..))]
    max_message_bytes: usize,
}

impl BrokerOptions {
    pub fn bus(&self) -> anyhow::Result<Arc<dyn Bus>> {
        Ok(match self.pubsub_backend.to_lowercase().as_str() {
            "pulsar" => {
                if log::set_logger(&REFUSAL_LOGGER).is_ok() {
                    log::set_max_level(log::LevelFilter::Error);
                }
                Arc::new(PulsarBus::new(self.pulsar()?, self.max_message_bytes)?)
            }
            "rabbitmq" => Arc::new(RabbitBus::new(self.rabbitmq()?, self.max_message_bytes)),
            "kafka" => Arc::new(KafkaBus::new(self.kafka(), self.max_message_bytes)?),
            other => {
                bail!(
                    "--pubsub-backend {other} is not supported: only pulsar, rabbitmq and kafka are"
                )
            }
        })
    }

    fn pulsar(&self) -> anyhow::Result<PulsarSettings> {
        ensure!(
            self.pulsar_listener.is_none(),
            "--pulsar-listener is not supported, as Pulsar's Rust client cannot name a listener. \
             Make the broker's advertised name resolve here (for TrustGraph, `127.0.0.1 pulsar` in \
             /etc/hosts), connect through a Pulsar proxy, or give the listener a port of its own \
             with the broker's `bindAddresses`"
        );
        let read = |file: &PathBuf| {
            std::fs::read(file)
                .with_context(|| format!("cannot read --pulsar-ca-file {}", file.display()))
        };
        // A secret that was saved by an editor ends with a line break.
        let token = self.pulsar_api_key.as_deref().map(str::trim).filter(|token| !token.is_empty());
        Ok(PulsarSettings {
            url: self.pulsar_host.clone(),
            token: token.map(str::to_owned),
            authorities: self.pulsar_ca_file.as_ref().map(read).transpose()?,
        })
    }

    fn kafka(&self) -> KafkaSettings {
        // Compose passes a variable that is not set as an empty one.
        let given = |value: &Option<String>| value.clone().filter(|value| !value.is_empty());
        KafkaSettings {
            bootstrap_servers: self.kafka_bootstrap_servers.clone(),
            security_protocol: self.kafka_security_protocol.clone(),
            sasl_mechanism: given(&self.kafka_sasl_mechanism).map(|name| name.to_uppercase()),
            sasl_username: given(&self.kafka_sasl_username),
            sasl_password: given(&self.kafka_sasl_password),
            authorities: self.kafka_ca_file.clone(),
            size_advice: "raise its max.message.bytes, or lower --max-message-bytes",
        }
    }

    fn rabbitmq(&self) -> anyhow::Result<RabbitSettings> {
        let port = self.rabbitmq_port.rsplit(':').next().unwrap_or_default();
        Ok(RabbitSettings {
            host: self.rabbitmq_host.clone(),
            port: port.parse().context("--rabbitmq-port is not a port")?,
            vhost: self.rabbitmq_vhost.clone(),
            username: self.rabbitmq_username.clone(),
            password: self.rabbitmq_password.clone(),
        })
    }
}
