//! The flags that find a processor on the bus, shared by `run` and `submit`.

use std::sync::Arc;

use clap::builder::{NonEmptyStringValueParser, RangedU64ValueParser};
use quire_flow::bus::{Bus, DEFAULT_MAX_MESSAGE_BYTES, PulsarBus};

pub const DEFAULT_INPUT_TOPIC: &str = "persistent://public/default/quire-documents";
/// Bytes that a failure record may need without its original, so that one can always be sent.
const MIN_MESSAGE_BYTES: u64 = 64 * 1024;

#[derive(clap::Args)]
#[command(next_help_heading = "Broker")]
pub struct BrokerOptions {
    /// The processor's name in config, subscriptions, logs and metrics
    #[arg(long, default_value = "document-decoder", value_parser = NonEmptyStringValueParser::new())]
    pub id: String,
    /// pulsar://HOST:PORT, or pulsar+ssl://HOST:PORT for TLS
    #[arg(short, long, env = "PULSAR_HOST", hide_env_values = true, value_name = "URL")]
    #[arg(default_value = "pulsar://pulsar:6650")]
    pulsar_host: String,
    /// A token for Pulsar's token authentication
    #[arg(long, env = "PULSAR_API_KEY", hide_env_values = true, value_name = "SECRET")]
    pulsar_api_key: Option<String>,
    /// The broker's maxMessageSize
    #[arg(long, env = "QUIRE_MAX_MESSAGE_BYTES", value_name = "BYTES")]
    #[arg(default_value_t = DEFAULT_MAX_MESSAGE_BYTES)]
    #[arg(value_parser = RangedU64ValueParser::<usize>::new().range(MIN_MESSAGE_BYTES..))]
    max_message_bytes: usize,
}

impl BrokerOptions {
    pub fn bus(&self) -> anyhow::Result<Arc<dyn Bus>> {
        let token = self.pulsar_api_key.clone().filter(|token| !token.is_empty());
        Ok(Arc::new(PulsarBus::new(&self.pulsar_host, token, self.max_message_bytes)?))
    }
}
