//! Keeps the running flows in step with TrustGraph's config, or runs one flow with no TrustGraph.

use std::collections::{BTreeMap, BTreeSet};
use std::convert::Infallible;
use std::sync::Arc;

use futures::future::join_all;
use quire_engine::{ChunkingMode, Engine, Librarian, Options};
use tokio::time::{Instant, timeout_at};
use tracing::Span;

use crate::backoff::Backoff;
use crate::bus::{Bus, BusError, Sharing};
use crate::config::{CHUNKER, ConfigClient, ConfigError, touched_workspaces};
use crate::converter::Converter;
use crate::flow::{Ending, FlowSetup, RunningFlow};
use crate::librarian::{ClientSettings, LibrarianClient};
use crate::metrics::Metrics;
use crate::pipeline::Pipeline;
use crate::readiness::watch_broker;
use crate::routes::{FlowName, Routes, Wiring, standalone_subscription};
use crate::shared::{Settings, Shared};
use crate::wire::{self, ConfigPush};

pub struct Processor {
    shared: Arc<Shared>,
    converter: Converter,
}

impl Processor {
    pub fn new(
        settings: Settings,
        bus: Arc<dyn Bus>,
        engine: Engine,
        options: Options,
        metrics: Arc<Metrics>,
    ) -> Self {
        let budget_bytes = engine.configuration().memory_budget_megabytes.saturating_mul(1_000_000);
        Self {
            shared: Arc::new(Shared::new(settings, bus, metrics, budget_bytes)),
            converter: Converter { engine: Arc::new(engine), options: Arc::new(options) },
        }
    }

    /// Runs the flows of TrustGraph's config until `stop`, which keeps their subscriptions.
    pub async fn run_trustgraph(self, stop: impl Future<Output = ()>) -> Result<(), BusError> {
        let Self { shared, converter } = self;
        shared.bus.check_queue(&shared.settings.config_push_queue)?;
        let config = ConfigClient::new(shared.bus.clone(), shared.settings.config_timeout);
        let mut supervisor =
            Supervisor { shared: shared.clone(), converter, config, flows: BTreeMap::new() };
        tokio::select! {
            () = stop => {}
            never = supervisor.follow_config() => match never {},
            never = watch_broker(&shared, &shared.settings.config_push_queue) => match never {},
        }
        shared.metrics.set_serving(false);
        let running = supervisor.flows.into_values().flatten();
        join_all(running.map(|wired| wired.flow.stop(Ending::Drain))).await;
        Ok(())
    }

    /// Runs one flow on `store` until `stop`, which keeps its subscription.
    pub async fn run_standalone(
        self,
        routes: Routes,
        store: Box<dyn Librarian>,
        stop: impl Future<Output = ()>,
    ) -> Result<(), BusError> {
        let Self { shared, converter } = self;
        routes.check(&*shared.bus)?;
        let input = routes.input.clone();
        let setup = FlowSetup {
            name: "standalone flow".into(),
            span: Span::none(),
            routes,
            subscription: standalone_subscription(&shared.settings.id),
        };
        let pipeline = Pipeline::new(shared.clone(), converter, &setup, store, None);
        let flow = RunningFlow::start(shared.clone(), setup, Arc::new(pipeline));
        shared.metrics.set_serving(true);
        tokio::select! {
            () = stop => {}
            never = watch_broker(&shared, &input) => match never {},
        }
        shared.metrics.set_serving(false);
        flow.stop(Ending::Drain).await;
        Ok(())
    }
}

struct Supervisor {
    shared: Arc<Shared>,
    converter: Converter,
    config: ConfigClient,
    /// Every configured flow: running, or with the reason why it is not.
    flows: BTreeMap<FlowName, Result<WiredFlow, String>>,
}

struct WiredFlow {
    wiring: Wiring,
    flow: RunningFlow,
}

#[derive(Debug, thiserror::Error)]
enum Interruption {
    #[error(transparent)]
    Bus(#[from] BusError),
    #[error(transparent)]
    Config(#[from] ConfigError),
}

impl Supervisor {
    /// Flows keep running while the config service is out of reach.
    async fn follow_config(&mut self) -> Infallible {
        let mut backoff = Backoff::new();
        loop {
            let Err(interruption) = self.follow_pushes(&mut backoff).await;
            backoff.wait("config service", interruption).await;
        }
    }

    /// Reads everything after subscribing, so that no change falls between the two.
    async fn follow_pushes(&mut self, backoff: &mut Backoff) -> Result<Infallible, Interruption> {
        let shared = self.shared.clone();
        let queue = &shared.settings.config_push_queue;
        let name = uuid::Uuid::new_v4();
        let mut pushes = shared.bus.subscribe(queue, &name.to_string(), Sharing::Broadcast).await?;
        self.refresh_all().await?;
        tracing::info!("following the config from version {}", self.config.version);
        *backoff = Backoff::new();
        shared.metrics.set_serving(true);
        let mut next_check = Instant::now() + shared.settings.config_check;
        loop {
            let Ok(delivery) = timeout_at(next_check, pushes.receive()).await else {
                self.refresh_all().await?;
                next_check = Instant::now() + shared.settings.config_check;
                continue;
            };
            let delivery = delivery?;
            pushes.acknowledge(delivery.receipt).await?;
            for message in delivery.messages {
                self.apply(&message.body).await?;
            }
        }
    }

    /// Versions are not compared: reading again is harmless, and pushes may overtake each other.
    async fn apply(&mut self, push: &[u8]) -> Result<(), ConfigError> {
        match wire::decode::<ConfigPush>(push) {
            Ok(push) if !push.changes.is_empty() || push.workspace_changes.is_some() => {
                self.config.version = push.version;
                self.refresh(touched_workspaces(push, &self.shared.settings.id)).await
            }
            // A restarted config service does not say what changed.
            _ => self.refresh_all().await,
        }
    }

    async fn refresh_all(&mut self) -> Result<(), ConfigError> {
        let mut workspaces = self.config.workspaces(&self.shared.settings.id).await?;
        workspaces.extend(self.flows.keys().map(|name| name.workspace.clone()));
        self.refresh(workspaces).await
    }

    async fn refresh(&mut self, workspaces: BTreeSet<String>) -> Result<(), ConfigError> {
        // Names that begin with `_` are TrustGraph's own: templates and registries.
        for workspace in workspaces.iter().filter(|name| !name.starts_with('_')) {
            let wanted = self.read_workspace(workspace).await?;
            let gone = |name: &FlowName, _: &mut _| {
                name.workspace == *workspace && !wanted.contains_key(name)
            };
            let removed: Vec<_> = self.flows.extract_if(.., gone).collect();
            for wired in removed.into_iter().filter_map(|(_, state)| state.ok()) {
                wired.flow.stop(Ending::DeleteSubscription).await;
            }
            for (name, wiring) in wanted {
                self.rewire(name, wiring).await;
            }
        }
        self.shared.metrics.config_applied(self.config.version);
        Ok(())
    }

    async fn read_workspace(
        &mut self,
        workspace: &str,
    ) -> Result<BTreeMap<FlowName, Result<Wiring, String>>, ConfigError> {
        let Shared { settings, bus, .. } = &*self.shared;
        let mode = self.converter.options.mode();
        let ours = self.config.flows(workspace, &settings.id).await?;
        let chunkers = match mode {
            ChunkingMode::Hybrid => self.config.flows(workspace, CHUNKER).await?,
            ChunkingMode::Page => BTreeMap::new(),
        };
        let wire_up = |flow: &str, value: &str| {
            let chunker = chunkers.get(flow).map(String::as_str);
            let wiring = Wiring::from_config(workspace, value, chunker, mode)?;
            wiring.check(&**bus).map_err(|error| error.to_string())?;
            Ok(wiring)
        };
        let flows = ours.into_iter().map(|(flow, value)| {
            let wiring = wire_up(&flow, &value);
            (FlowName { workspace: workspace.to_owned(), flow }, wiring)
        });
        Ok(flows.collect())
    }

    async fn rewire(&mut self, name: FlowName, wanted: Result<Wiring, String>) {
        let current = self.flows.get(&name).map(|state| state.as_ref().map(|wired| &wired.wiring));
        if current == Some(wanted.as_ref()) {
            if let Ok(wiring) = wanted {
                self.renew(&name, &wiring).await;
            }
            return;
        }
        if let Some(Ok(WiredFlow { wiring: old, flow })) = self.flows.remove(&name) {
            let has_moved = wanted.as_ref().is_ok_and(|new| new.routes.input != old.routes.input);
            let ending =
                if has_moved { Ending::DeleteSubscription } else { Ending::KeepSubscription };
            flow.stop(ending).await;
        }
        let state = match wanted {
            Ok(wiring) => {
                let flow = self.start(&name, wiring.clone());
                Ok(WiredFlow { wiring, flow })
            }
            Err(reason) => {
                tracing::error!("{name} is not started: {reason}");
                Err(reason)
            }
        };
        self.flows.insert(name, state);
    }

    /// A flow that was stopped and started between two readings has its old config, but a new input queue.
    async fn renew(&self, name: &FlowName, wiring: &Wiring) {
        let subscription = name.subscription(&self.shared.settings.id, "input");
        if let Err(error) = self.shared.bus.renew(&wiring.routes.input, &subscription).await {
            tracing::warn!("{name}: {error}");
        }
    }

    fn start(&self, name: &FlowName, wiring: Wiring) -> RunningFlow {
        let Shared { settings, bus, .. } = &*self.shared;
        let configuration = self.converter.engine.configuration();
        let client_settings = ClientSettings {
            subscription_prefix: name.subscription(&settings.id, "librarian--"),
            timeout: settings.librarian_timeout,
            limits: configuration.limits,
            wording: configuration.wording.clone(),
        };
        let client = LibrarianClient::new(bus.clone(), &wiring.librarian, client_settings);
        let setup = FlowSetup {
            name: name.to_string(),
            // At the highest level, so that it is there whatever is logged.
            span: tracing::error_span!("flow", workspace = name.workspace, flow = name.flow),
            routes: wiring.routes,
            subscription: name.subscription(&settings.id, "input"),
        };
        let pipeline = Pipeline::new(
            self.shared.clone(),
            self.converter.clone(),
            &setup,
            Box::new(client),
            Some(wiring.librarian),
        );
        RunningFlow::start(self.shared.clone(), setup, Arc::new(pipeline))
    }
}
