//! `quire status`: what a store holds, and what in it needs looking at.

use std::io::Write;
use std::process::ExitCode;

use futures::TryStreamExt;
use quire_engine::{OUTPUT_VERSION, Recipe, WarningKind};
use quire_librarian::{Edition, Manifest};
use serde::Serialize;

use crate::stamp;
use crate::store_options::StoreOption;
use crate::totals::Totals;

/// Stale documents come in thousands, and for one reason. `--json` lists them all.
const MOST_STALE_SHOWN: usize = 20;

#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  quire status --store store/ --json | jq -r '.attention[] | select(.state == \"failed\").source'"
)]
pub struct Args {
    #[command(flatten)]
    store: StoreOption,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
}

#[derive(Default, Serialize)]
struct Report {
    #[serde(flatten)]
    totals: Totals,
    stale: usize,
    /// That of the latest writer.
    recipe: Option<Recipe>,
    attention: Vec<Finding>,
}

#[derive(Serialize, PartialEq, Eq, PartialOrd, Ord)]
struct Finding {
    /// `failed`, `empty`, `doubtful` or `stale`.
    state: &'static str,
    source: String,
    id: String,
    cause: &'static str,
    message: String,
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    let mut report = args.store.read(async |store| {
        let mut report = Report { recipe: store.recipe().cloned(), ..Report::default() };
        let mut manifests = store.manifests().await?;
        while let Some(manifest) = manifests.try_next().await? {
            report.add(&manifest);
        }
        Ok(report)
    })?;
    report.attention.sort();
    let mut out = std::io::stdout().lock();
    if args.json {
        writeln!(out, "{}", serde_json::to_string(&report)?)?;
        return Ok(ExitCode::SUCCESS);
    }
    let Report { totals, stale, recipe, attention } = report;
    writeln!(
        out,
        "{} documents in {}\n{totals}, stale: {stale}",
        totals.documents, args.store.location
    )?;
    if let Some(Recipe { reading, cutting, .. }) = recipe {
        writeln!(out, "  read with: {reading}\n  cut with: {cutting}")?;
    }
    // The stale sort last.
    let hidden = stale.saturating_sub(MOST_STALE_SHOWN);
    for Finding { state, source, cause, message, .. } in &attention[..attention.len() - hidden] {
        writeln!(
            out,
            "{}",
            format!("{state:<9}{source}: {message} [{cause}]").replace(char::is_control, " ")
        )?;
    }
    if hidden > 0 {
        writeln!(out, "stale    and {hidden} more")?;
    }
    Ok(ExitCode::SUCCESS)
}

impl Report {
    fn add(&mut self, manifest: &Manifest) {
        self.totals.count(manifest);
        let staleness = staleness(manifest, self.recipe.as_ref());
        self.stale += usize::from(staleness.is_some());
        let mut note = |state, cause, message| {
            self.attention.push(Finding {
                state,
                source: manifest.source.name.clone(),
                id: manifest.id.clone(),
                cause,
                message,
            });
        };
        if let Some(failed) = &manifest.failure {
            note("failed", failed.failure.cause.as_str(), failed.failure.message.clone());
        }
        if let Some(Edition { pages, doubtful_pages, warnings, .. }) = &manifest.edition {
            let wrong = [
                ("empty", *pages == 0, WarningKind::NoText),
                ("doubtful", *doubtful_pages > 0, WarningKind::DoubtfulText),
            ];
            for (state, _, kind) in wrong.into_iter().filter(|(_, holds, _)| *holds) {
                let causes: Vec<_> = warnings
                    .iter()
                    .filter(|warning| warning.kind == kind)
                    .map(|warning| warning.located())
                    .collect();
                note(
                    state,
                    kind.as_str(),
                    if causes.is_empty() {
                        "some of it was recognised poorly".to_owned()
                    } else {
                        causes.join("; ")
                    },
                );
            }
        }
        if let Some((cause, message)) = staleness {
            note("stale", cause, message.to_owned());
        }
    }
}

fn staleness(manifest: &Manifest, latest: Option<&Recipe>) -> Option<(&'static str, &'static str)> {
    let is_changed = |path: &quire_librarian::KnownPath| {
        std::fs::metadata(&path.absolute).is_ok_and(|facts| stamp::of(&facts) != path.stamp)
    };
    if !manifest.paths.is_empty()
        && manifest.paths.iter().all(|path| stamp::is_gone(&path.absolute))
    {
        return Some(("file-gone", "its file has gone; `quire ingest --prune` drops it"));
    }
    if manifest.paths.iter().any(is_changed) {
        return Some(("file-changed", "its file has been touched since"));
    }
    match (&manifest.edition, latest) {
        (None, _) => {
            manifest.failure.is_none().then_some(("unread", "it was sent, and has not been read"))
        }
        (Some(edition), _) if edition.output_version < OUTPUT_VERSION => {
            Some(("version", "an older Quire read it"))
        }
        (Some(edition), Some(latest)) if edition.recipe.reading != latest.reading => {
            Some(("reading", "it was read with other settings"))
        }
        (Some(edition), Some(latest)) if edition.recipe != *latest => {
            Some(("cutting", "it was cut with other settings"))
        }
        _ => None,
    }
}
