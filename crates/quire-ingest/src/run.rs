//! One run: survey the files, plan, and do only what is not done yet.

use std::collections::BTreeSet;
use std::convert::Infallible;
use std::sync::Arc;

use quire_engine::Control;
use quire_librarian::{
    Check, Damage, IdIndex, KnownPath, Manifest, Revision, Store, StoreState, key,
};
use tokio::runtime::Runtime;

use crate::catalogue::Catalogue;
use crate::inputs::Input;
use crate::mounts::Folders;
use crate::plan::{Plan, Planner, ReadingSetup, settle_departures};
use crate::survey::{Found, Survey};
use crate::task::{BlockingStore, Outcome, Task, Work};
use crate::{
    Event, FileError, IngestError, Request, Stage, Summary, Totals, Watcher, batch, paths,
};

/// Whoever reads or cuts the documents that need it.
pub trait Converter: Sync {
    fn setup(&self) -> &ReadingSetup;
    /// How many documents may be in hand.
    fn threads(&self) -> usize;
    fn most_stream_bytes(&self) -> u64;
    /// Records in the store's state how this converter reads documents.
    fn remember(&self, state: &mut StoreState);
    fn read(
        &self,
        task: &Task,
        blocking: BlockingStore,
        control: &Control,
    ) -> Result<Outcome, IngestError>;
}

pub fn run(
    request: &Request,
    converter: &dyn Converter,
    watcher: Watcher,
) -> Result<Summary, IngestError> {
    let inputs = request.finder.find(&request.paths);
    if inputs.is_empty() && !request.prune && !request.verify {
        return Err(IngestError::NoFiles);
    }
    let runtime = Runtime::new()?;
    let mut store = runtime.block_on(Store::open(&request.store, request.writers))?;
    runtime.block_on(store.sweep())?;
    let check = if request.verify { Check::Contents } else { Check::Sizes };
    let catalogue = runtime.block_on(Catalogue::of(&store, check))?;
    let damage: Vec<Damage> = catalogue.damage.values().cloned().collect();

    let mut run = Run { request, converter, watcher, catalogue, summary: Summary::default() };
    let found = run.survey(&inputs);
    run.salvage(&found, BlockingStore { store: &store, runtime: &runtime });
    let roots = roots(request, &inputs)?;
    let planner =
        Planner { request, setup: converter.setup(), catalogue: &run.catalogue, roots: &roots };
    let plan = planner.plan(found);

    let files = plan.tasks.iter().flat_map(|task| &task.found_paths);
    let files = files.map(|path| path.absolute.as_str());
    let folders = Folders::new(&roots, files, request.machine.as_deref());
    if !request.force {
        refuse_unmounted(&plan, &folders, store.state())?;
    }
    let identities = folders.identities();
    runtime.block_on(store.remember(|state| {
        converter.remember(state);
        state.folders.extend(identities.clone());
    }))?;

    run.perform(plan, BlockingStore { store: &store, runtime: &runtime })?;
    run.tell_of_damage(&damage);
    runtime.block_on(async {
        let known = if request.verify { IdIndex::default() } else { store.id_index().await? };
        store.write_id_index(run.catalogue.all().map(Arc::as_ref), &known).await
    })?;
    Ok(Summary { totals: Totals::of(&run.catalogue), ..run.summary })
}

/// The folders that were named, absolute. One that could not be listed is none.
fn roots(request: &Request, inputs: &[Input]) -> std::io::Result<Vec<String>> {
    let folders = request.paths.iter().filter(|path| path.is_dir() || paths::is_in_bucket(path));
    let listed = folders
        .filter(|folder| inputs.iter().all(|input| input.is_reachable() || input.path != **folder));
    listed.map(|folder| paths::absolute(folder)).collect()
}

fn refuse_unmounted(plan: &Plan, folders: &Folders, state: &StoreState) -> Result<(), IngestError> {
    let unfound = plan.tasks.iter().chain(&plan.departures).filter(|task| !task.was_found());
    let mut lost = unfound.flat_map(|task| &task.lost_paths);
    match lost.find_map(|path| folders.unmounted(&path.absolute, &state.folders)) {
        Some(folder) => Err(IngestError::NotMounted { folder: folder.to_owned() }),
        None => Ok(()),
    }
}

struct Run<'a> {
    request: &'a Request,
    converter: &'a dyn Converter,
    watcher: Watcher<'a>,
    /// Kept up to date with what this run does.
    catalogue: Catalogue,
    summary: Summary,
}

impl Run<'_> {
    fn tell(&self, event: Event) {
        (self.watcher.on_event)(event);
    }

    fn survey<'i>(&mut self, inputs: &'i [Input]) -> Vec<Found<'i>> {
        self.tell(Event::Began { stage: Stage::Surveying, steps: inputs.len() });
        let machine = self.request.machine.as_deref();
        let survey = Survey::new(&self.catalogue, machine, self.converter.most_stream_bytes());
        let inputs: Vec<&'i Input> = inputs.iter().collect();
        let identify = |input: &&'i Input| survey.identify(input);
        let mut found = Vec::new();
        let Ok(()) =
            batch::for_each(&inputs, self.converter.threads(), identify, |input, outcome| {
                match outcome {
                    Ok(one) => found.push(one),
                    Err(error) => {
                        let error = &FileError::from(error);
                        self.tell(Event::Unreadable { file: &input.path.to_string_lossy(), error });
                    }
                }
                self.tell(Event::Stepped);
                Ok::<(), Infallible>(())
            });
        let paths = found.iter().filter_map(Found::path);
        for name in BTreeSet::from_iter(paths.filter_map(|path| survey.other_machine_with(path))) {
            self.tell(Event::OtherMachine { name });
        }
        self.summary.unreadable = inputs.len() - found.len();
        found
    }

    /// Gives documents their manifests back. One that cannot have it stays damaged, and is reported.
    fn salvage(&mut self, found: &[Found], BlockingStore { store, runtime }: BlockingStore) {
        let salvage = async |key: &str| {
            let manifest = store.salvage(key).await.ok()??;
            // Its records name its file, which may hold something else by now.
            let paths = found.iter().filter_map(Found::path);
            let named = paths.filter(|path| path.name == manifest.source.name).cloned();
            let paths =
                Vec::from_iter(named.map(|path| KnownPath { stamp: String::new(), ..path }));
            if paths.is_empty() {
                return Some(manifest);
            }
            let revision = Revision { found_paths: &paths, ..Revision::default() };
            store.revise(&manifest.id, revision).await.ok()?
        };
        let keys: Vec<String> = self.catalogue.unknown().map(|damage| damage.key.clone()).collect();
        for manifest in keys.iter().filter_map(|key| runtime.block_on(salvage(key))) {
            self.catalogue.set(&manifest.id.clone(), Some(manifest.into()));
        }
    }

    fn perform(&mut self, plan: Plan, blocking: BlockingStore) -> Result<(), IngestError> {
        let (settled, due): (Vec<_>, Vec<_>) =
            plan.tasks.into_iter().partition(|task| task.work == Work::Nothing);
        self.announce_new_recipe(&due);
        self.tell(Event::Began { stage: Stage::Ingesting, steps: due.len() });
        self.perform_batch(&due, blocking)?;
        // A changed file's earlier version goes only once the new one is in.
        let (with_text, without): (Vec<_>, Vec<_>) =
            plan.departures.into_iter().partition(|task| self.catalogue.has_text(&task.source.id));
        self.perform_batch(&without, blocking)?;
        self.perform_batch(&settle_departures(with_text, &without, &self.catalogue), blocking)?;
        for task in &settled {
            self.count(task, Work::Nothing, task.manifest.as_ref());
        }
        Ok(())
    }

    fn announce_new_recipe(&self, due: &[Task]) {
        let now = &self.converter.setup().recipe;
        let redone = due.iter().filter(|task| task.work != Work::NotePaths);
        let editions = redone.filter_map(|task| task.manifest.as_ref()?.edition.as_ref());
        let recipes = editions.map(|edition| &edition.recipe);
        let (to_cut, to_read): (Vec<_>, Vec<_>) = recipes
            .filter(|before| !now.reads_as(before) || !now.cuts_as(before))
            .partition(|before| now.reads_as(before));
        if let Some(before) = to_read.first().or(to_cut.first()) {
            let [to_read, to_cut] = [&to_read, &to_cut].map(Vec::len);
            self.tell(Event::RecipeChanged { to_read, to_cut, before, now });
        }
    }

    fn perform_batch(
        &mut self,
        tasks: &[Task],
        blocking: BlockingStore,
    ) -> Result<(), IngestError> {
        let control_for = self.watcher.control_for;
        let converter = self.converter;
        let perform = |task: &Task| match task.work {
            Work::Read | Work::Recut => {
                converter.read(task, blocking, &control_for(&task.source.name))
            }
            Work::Depart => blocking.commit(task, task.work, Revision::default()),
            Work::Nothing | Work::NotePaths => {
                let named = Revision { source: Some(&task.source), ..Revision::default() };
                blocking.commit(task, task.work, named)
            }
        };
        batch::for_each(tasks, converter.threads(), perform, |task, outcome| {
            match outcome? {
                Outcome::Done { work, manifest, recognition } => {
                    self.summary.recognition += recognition;
                    self.record(task, work, manifest);
                }
                // Its damage is reported instead.
                Outcome::Unreadable(_) if task.repairs && !task.was_found() => {}
                Outcome::Unreadable(error) => {
                    self.summary.unreadable += 1;
                    self.tell(Event::Unreadable { file: &task.source.name, error: &error });
                }
            }
            self.tell(Event::Stepped);
            Ok(())
        })
    }

    fn record(&mut self, task: &Task, work: Work, manifest: Option<Arc<Manifest>>) {
        self.summary.has_changes = true;
        self.count(task, work, manifest.as_ref());
        let is_new = task.manifest.is_none() && work == Work::Read;
        let keeps_old_edition =
            |after: &Manifest| after.failure.is_some() && after.edition.is_some();
        if manifest
            .as_deref()
            .is_none_or(|after| (task.repairs || is_new) && !keeps_old_edition(after))
        {
            self.catalogue.damage.remove(&key(&task.source.id));
        }
        self.catalogue.set(&task.source.id, manifest);
    }

    fn count(&mut self, task: &Task, work: Work, manifest: Option<&Arc<Manifest>>) {
        let file = &task.source.name;
        let Some(manifest) = manifest.filter(|manifest| !manifest.retired) else {
            self.summary.removed += usize::from(work == Work::Depart);
            return;
        };
        if work == Work::Depart && !manifest.successors().any(|id| self.is_waiting(id)) {
            self.tell(Event::Outdated { file });
        }
        if !task.was_found() {
            return;
        }
        let summary = &mut self.summary;
        match work {
            Work::Read => summary.read += 1,
            Work::Recut => summary.recut += 1,
            _ => summary.unchanged += 1,
        }
        summary.duplicates += task.found_paths.len().saturating_sub(1);
        let has_chunks = manifest.edition.as_ref().is_some_and(|edition| edition.chunks > 0);
        if has_chunks && summary.with_chunks.is_none() {
            summary.with_chunks = Some(manifest.clone());
        }
        let is_sent_again = work == Work::Read && self.converter.setup().limits.is_none();
        match (&manifest.failure, &manifest.edition) {
            _ if is_sent_again => {}
            (Some(failed), _) => {
                summary.failed += 1;
                if summary.has_changes {
                    self.tell(Event::Failed { file, failure: &failed.failure });
                }
            }
            (None, Some(edition)) => {
                summary.incomplete += usize::from(manifest.is_incomplete());
                if work == Work::Read {
                    self.tell(Event::Warned { file, warnings: &edition.warnings });
                }
            }
            _ => {}
        }
    }

    fn is_waiting(&self, id: &str) -> bool {
        self.catalogue.get(id).is_some_and(|manifest| manifest.is_unread())
    }

    fn tell_of_damage(&mut self, found_at_first: &[Damage]) {
        for damage in found_at_first {
            let is_repaired = !self.catalogue.damage.contains_key(&damage.key);
            self.tell(Event::Damaged { damage, is_repaired });
        }
        self.summary.damaged = self.catalogue.damage.len();
    }
}
