//! A flow's timing, on a broker in memory and a clock that only the test moves.

use std::num::NonZeroUsize;
use std::sync::Mutex;
use std::time::Duration;

use tokio::time::sleep;

use super::*;
use crate::bus::Properties;
use crate::bus::memory::MemoryBus;
use crate::metrics::Metrics;
use crate::readiness::watch_broker;
use crate::shared::Settings;

const GRACE_SECONDS: u64 = 25;

/// A message is a name and the seconds that its work takes.
struct Sleeper {
    shared: Arc<Shared>,
    begun: Mutex<Vec<String>>,
    finished: Mutex<Vec<String>>,
}

#[async_trait]
impl Settler for Sleeper {
    async fn settle(&self, input: Message) {
        let body = String::from_utf8(input.body).unwrap();
        let (name, seconds) = body.split_once(' ').unwrap();
        let _turn = self.shared.turns.acquire().await.unwrap();
        self.begun.lock().unwrap().push(name.into());
        pass(seconds.parse().unwrap()).await;
        self.finished.lock().unwrap().push(name.into());
    }
}

struct Rig {
    bus: MemoryBus,
    sleeper: Arc<Sleeper>,
}

impl Rig {
    fn new(concurrency: usize) -> Self {
        let settings = Settings {
            id: "test".into(),
            concurrency: NonZeroUsize::new(concurrency).unwrap(),
            config_push_queue: String::new(),
            config_timeout: Duration::ZERO,
            config_check: Duration::ZERO,
            grace: Duration::from_secs(GRACE_SECONDS),
            librarian_timeout: Duration::ZERO,
            state_folder: None,
        };
        let bus = MemoryBus::default();
        let metrics = Arc::new(Metrics::new("test", &[]).unwrap());
        let shared = Arc::new(Shared::new(settings, Arc::new(bus.clone()), metrics, 0));
        let sleeper = Sleeper { shared, begun: Mutex::default(), finished: Mutex::default() };
        Self { bus, sleeper: Arc::new(sleeper) }
    }

    fn start(&self, queue: &str, messages: &[&str]) -> RunningFlow {
        messages.iter().for_each(|message| self.send(queue, message));
        let routes = Routes {
            input: queue.into(),
            text: "text".into(),
            triples: "triples".into(),
            failures: "failures".into(),
            status: "status".into(),
        };
        let setup = FlowSetup {
            name: queue.into(),
            span: Span::none(),
            routes,
            subscription: "ours".into(),
        };
        RunningFlow::start(self.sleeper.shared.clone(), setup, self.sleeper.clone())
    }

    fn send(&self, queue: &str, message: &str) {
        self.bus.push(queue, message, Properties::new());
    }

    fn begun(&self) -> Vec<String> {
        self.sleeper.begun.lock().unwrap().clone()
    }

    fn finished(&self) -> Vec<String> {
        self.sleeper.finished.lock().unwrap().clone()
    }
}

async fn pass(seconds: u64) {
    sleep(Duration::from_secs(seconds)).await;
}

#[tokio::test(start_paused = true)]
async fn each_delivery_is_acknowledged_when_its_own_work_ends() {
    let rig = Rig::new(2);
    let _flow = rig.start("in", &["slow 100", "first 10", "second 10"]);

    pass(5).await;
    assert_eq!(rig.begun(), ["slow", "first"]);
    assert_eq!(rig.bus.backlog("in"), 3);
    pass(20).await;
    assert_eq!(rig.bus.backlog("in"), 1);
    pass(100).await;
    assert_eq!(rig.bus.backlog("in"), 0);
}

#[tokio::test(start_paused = true)]
async fn a_flow_with_a_long_scan_takes_the_turn_that_another_flow_frees() {
    let rig = Rig::new(2);
    let _other = rig.start("other", &["brief 10"]);
    let _flow = rig.start("in", &["scan 3600"]);
    pass(1).await;
    rig.send("in", "first 1");
    rig.send("in", "second 1");
    pass(1).await;
    rig.send("other", "later 10");

    pass(60).await;

    assert_eq!(rig.bus.backlog("in"), 1);
    assert_eq!(rig.finished().len(), 4);
}

#[tokio::test(start_paused = true)]
async fn a_busy_flow_does_not_starve_an_idle_one() {
    let rig = Rig::new(1);
    let _busy = rig.start("busy", &["one 10", "two 10", "three 10"]);
    pass(1).await;
    let _idle = rig.start("idle", &["note 1"]);

    pass(15).await;

    assert_eq!(rig.finished(), ["one", "note"]);
}

#[tokio::test(start_paused = true)]
async fn work_that_outlasts_the_brokers_patience_is_done_once() {
    let rig = Rig::new(4);
    let _flow = rig.start("in", &["a 70", "b 100", "c 130", "d 160"]);

    for _ in 0..6 {
        pass(30).await;
        rig.bus.cut_off("in");
    }

    assert_eq!(rig.begun(), ["a", "b", "c", "d"]);
    assert_eq!(rig.bus.backlog("in"), 0);
}

#[tokio::test(start_paused = true)]
async fn a_new_message_is_not_taken_for_the_copy_of_an_old_one() {
    let rig = Rig::new(2);
    let _flow = rig.start("in", &["same 10"]);
    pass(1).await;
    rig.bus.cut_off("in");
    // Another replica gets the copy.
    let mut other =
        crate::bus::Bus::subscribe(&rig.bus, "in", "ours", Sharing::Broadcast).await.unwrap();
    let copy = other.receive().await.unwrap();
    other.acknowledge(copy.receipt).await.unwrap();
    pass(20).await;

    rig.send("in", "same 10");
    pass(20).await;

    assert_eq!(rig.finished(), ["same", "same"]);
}

#[tokio::test(start_paused = true)]
async fn a_withdrawn_delivery_gives_up_its_turn() {
    let rig = Rig::new(1);
    let _flow = rig.start("in", &["scan 100", "note 1"]);
    pass(1).await;

    rig.bus.withdraw("in");
    pass(200).await;

    assert_eq!(rig.begun(), ["scan", "note"]);
    assert_eq!(rig.finished(), ["note"]);
}

#[tokio::test(start_paused = true)]
async fn a_drain_finishes_what_fits_its_grace_and_takes_nothing_new() {
    let rig = Rig::new(2);
    let flow = rig.start("in", &["quick 10", "scan 100", "waiting 1"]);
    pass(1).await;
    let start = tokio::time::Instant::now();

    flow.stop(Ending::Drain).await;

    assert_eq!(start.elapsed().as_secs(), GRACE_SECONDS);
    pass(200).await;
    assert_eq!(rig.finished(), ["quick"]);
    assert_eq!(rig.bus.backlog("in"), 2);
}

#[tokio::test(start_paused = true)]
async fn a_frozen_broker_makes_the_processor_unready_until_it_thaws() {
    let rig = Rig::new(1);
    let shared = rig.sleeper.shared.clone();
    let metrics = shared.metrics.clone();
    metrics.set_serving(true);
    let _flow = rig.start("in", &[]);
    tokio::spawn(async move { watch_broker(&shared, "in").await });
    pass(60).await;
    assert!(metrics.is_ready());

    rig.bus.set_frozen(true);
    pass(16).await;
    assert!(!metrics.is_ready());

    rig.bus.set_frozen(false);
    pass(1).await;
    assert!(metrics.is_ready());
}
