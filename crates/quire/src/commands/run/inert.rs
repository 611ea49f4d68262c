//! Flags of `docling-decoder` that change nothing here. They are accepted, so that a deployment
//! needs no edit, unless ignoring one would connect to the wrong broker.

use anyhow::bail;

#[derive(clap::Args)]
#[command(next_help_heading = "Accepted for docling-decoder's sake, with no effect")]
pub struct InertOptions {
    /// Only `pulsar` is supported
    #[arg(long, env = "PUBSUB_BACKEND", value_name = "NAME", default_value = "pulsar")]
    pubsub_backend: String,
    /// Not supported
    #[arg(long, value_name = "NAME")]
    pulsar_listener: Option<String>,
    #[arg(long, value_name = "URL")]
    pulsar_admin_url: Option<String>,
    #[arg(long, value_name = "SECONDS")]
    prompt_timeout: Option<String>,
    #[arg(long)]
    loki_enabled: bool,
    #[arg(long)]
    no_loki_enabled: bool,
    #[arg(long, value_name = "URL")]
    loki_url: Option<String>,
    #[arg(long, value_name = "NAME")]
    loki_username: Option<String>,
    #[arg(long, value_name = "SECRET", allow_hyphen_values = true)]
    loki_password: Option<String>,
    #[arg(long, value_name = "HOST")]
    rabbitmq_host: Option<String>,
    #[arg(long, value_name = "PORT")]
    rabbitmq_port: Option<String>,
    #[arg(long, value_name = "NAME")]
    rabbitmq_vhost: Option<String>,
    #[arg(long, value_name = "NAME")]
    rabbitmq_username: Option<String>,
    #[arg(long, value_name = "SECRET", allow_hyphen_values = true)]
    rabbitmq_password: Option<String>,
    #[arg(long, value_name = "HOSTS")]
    kafka_bootstrap_servers: Option<String>,
    #[arg(long, value_name = "NAME")]
    kafka_security_protocol: Option<String>,
    #[arg(long, value_name = "NAME")]
    kafka_sasl_mechanism: Option<String>,
    #[arg(long, value_name = "NAME")]
    kafka_sasl_username: Option<String>,
    #[arg(long, value_name = "SECRET", allow_hyphen_values = true)]
    kafka_sasl_password: Option<String>,
}

impl InertOptions {
    pub fn refuse_unsupported(&self) -> anyhow::Result<()> {
        if self.pubsub_backend != "pulsar" {
            bail!("--pubsub-backend {} is not supported: only pulsar is", self.pubsub_backend);
        }
        if self.pulsar_listener.is_some() {
            bail!(
                "--pulsar-listener is not supported: the broker's default advertised address \
                 must be reachable"
            );
        }
        Ok(())
    }
}
