//! How to reach a Kafka cluster.

use std::path::PathBuf;

pub struct KafkaSettings {
    /// `HOST:PORT`, or several with commas.
    pub bootstrap_servers: String,
    /// `PLAINTEXT`, `SSL`, `SASL_PLAINTEXT` or `SASL_SSL`.
    pub security_protocol: String,
    pub sasl_mechanism: Option<String>,
    pub sasl_username: Option<String>,
    pub sasl_password: Option<String>,
    /// Certificates in PEM, trusted in place of the system's.
    pub authorities: Option<PathBuf>,
    /// The program's own advice for a broker that takes smaller messages than it was said to.
    pub size_advice: &'static str,
}
