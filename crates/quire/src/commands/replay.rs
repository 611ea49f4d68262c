//! `quire replay`: sends the inputs of failure records back in.

use std::io::Write;
use std::process::ExitCode;

use quire_engine::Librarian;
use quire_flow::wire::FailureRecord;
use quire_flow::{Replay, Replayed, Unsendable, failures_queue};

use crate::broker::{BrokerOptions, DEFAULT_FAILURES_TOPIC};

#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  quire replay --workspace default --dry-run\n  quire replay --workspace default --cause limit,timeout"
)]
pub struct Args {
    /// Replay the failures of this TrustGraph workspace
    #[arg(long, value_name = "NAME", conflicts_with_all = ["failures_topic", "store"])]
    workspace: Option<String>,
    /// The failures of a processor that runs without TrustGraph
    #[arg(long, value_name = "TOPIC", default_value = DEFAULT_FAILURES_TOPIC)]
    failures_topic: String,
    /// That processor's store, which holds the inputs that were too large for their records
    #[arg(long, value_name = "DIR|URL")]
    store: Option<String>,
    /// Only records with these causes
    #[arg(long, value_name = "CAUSE,...", value_delimiter = ',')]
    cause: Vec<String>,
    /// List the records, and send nothing
    #[arg(long)]
    dry_run: bool,
    #[command(flatten)]
    broker: BrokerOptions,
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    tokio::runtime::Runtime::new()?.block_on(replay(args))
}

async fn replay(args: Args) -> anyhow::Result<ExitCode> {
    let store = match &args.store {
        Some(location) => Some(crate::store_options::open_existing(location).await?),
        None => None,
    };
    let queue = args.workspace.as_deref().map_or(args.failures_topic, failures_queue);
    let store = store.as_ref().map(|store| store as &dyn Librarian);
    let is_wanted = |record: &FailureRecord| {
        !args.dry_run && (args.cause.is_empty() || args.cause.contains(&record.cause))
    };
    let mut tally = Tally::default();
    let replay = Replay { bus: args.broker.bus()?, failures_queue: &queue, store };
    replay.run(is_wanted, |record, outcome| tally.report(record, outcome)).await?;
    let Tally { sent, kept, stuck } = tally;
    eprintln!("{sent} sent again, {kept} kept, {stuck} that cannot be sent");
    Ok(if stuck > 0 { ExitCode::FAILURE } else { ExitCode::SUCCESS })
}

#[derive(Default)]
struct Tally {
    sent: usize,
    kept: usize,
    stuck: usize,
}

impl Tally {
    fn report(&mut self, record: &FailureRecord, outcome: Replayed) {
        match outcome {
            Replayed::Sent => {
                self.sent += 1;
                list("sent", record, &record.message);
            }
            Replayed::Kept => {
                self.kept += 1;
                list("kept", record, &record.message);
            }
            Replayed::Stuck(why) => {
                self.stuck += 1;
                let advice = if matches!(why, Unsendable::InStore) { "; give --store" } else { "" };
                list("stuck", record, &format!("{why}{advice}"));
            }
        }
    }
}

fn list(verb: &str, record: &FailureRecord, why: &str) {
    let FailureRecord { document_id, cause, .. } = record;
    let cause = crate::terminal::line(cause);
    // Nobody reading the list is no reason to stop halfway.
    let _ = writeln!(std::io::stdout(), "{verb:<6}{document_id:?} ({cause}): {why:?}");
}
