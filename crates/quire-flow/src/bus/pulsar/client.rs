//! The client library. It is told to give up early, so that callers see an outage, log it and back off.

use std::time::Duration;

use pulsar::{
    Authentication, BrokerAddress, ConnectionRetryOptions, OperationRetryOptions, Pulsar,
    TokioExecutor,
};
use tokio::sync::Mutex;
use tokio::time::timeout;

use crate::bus::{BusError, OPERATION_TIMEOUT, in_time, unavailable};

pub(super) const TOKEN_METHOD: &str = "token";

pub struct PulsarSettings {
    pub url: String,
    pub token: Option<String>,
    /// Certificates in PEM, trusted besides the public authorities.
    pub authorities: Option<Vec<u8>>,
}

/// The connection pool that all publishers and lookups share.
pub(super) struct Client {
    pub settings: PulsarSettings,
    current: Mutex<Option<Pulsar<TokioExecutor>>>,
}

impl Client {
    pub fn new(settings: PulsarSettings) -> Self {
        Self { settings, current: Mutex::new(None) }
    }

    /// The broker that serves a topic without partitions, or one partition.
    pub async fn look_up(&self, topic: &str) -> Result<BrokerAddress, BusError> {
        self.run(|pulsar| async move { pulsar.lookup_topic(topic).await }).await
    }

    /// Zero for a topic without partitions.
    pub async fn count_partitions(&self, topic: &str) -> Result<u32, BusError> {
        self.run(|pulsar| async move { pulsar.lookup_partitioned_topic_number(topic).await }).await
    }

    pub async fn run<T, F>(
        &self,
        operation: impl FnOnce(Pulsar<TokioExecutor>) -> F,
    ) -> Result<T, BusError>
    where
        F: Future<Output = Result<T, pulsar::Error>>,
    {
        let pulsar = self.connect().await?;
        let Ok(outcome) = timeout(OPERATION_TIMEOUT, operation(pulsar)).await else {
            // A pool waits for ever on a connection whose opening was cancelled. Start afresh.
            *self.current.lock().await = None;
            return Err(unavailable("no answer"));
        };
        Ok(outcome?)
    }

    async fn connect(&self) -> Result<Pulsar<TokioExecutor>, BusError> {
        let mut current = self.current.lock().await;
        if let Some(pulsar) = &*current {
            return Ok(pulsar.clone());
        }
        let mut builder = Pulsar::builder(&self.settings.url, TokioExecutor)
            .with_connection_retry_options(ConnectionRetryOptions {
                max_retries: 0,
                ..ConnectionRetryOptions::default()
            })
            .with_operation_retry_options(OperationRetryOptions {
                max_retries: Some(2),
                retry_delay: Duration::from_millis(500),
                ..OperationRetryOptions::default()
            });
        if let Some(authorities) = &self.settings.authorities {
            builder = builder.with_certificate_chain(authorities.clone());
        }
        if let Some(token) = &self.settings.token {
            let data = token.clone().into_bytes();
            builder = builder.with_auth(Authentication { name: TOKEN_METHOD.into(), data });
        }
        let pulsar = in_time(builder.build()).await?;
        Ok(current.insert(pulsar).clone())
    }
}
