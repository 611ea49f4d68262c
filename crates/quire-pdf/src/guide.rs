//! Asks the models about a page where geometry is not enough, and lays it out again by their answers.

use quire_document::{Error, Rect};
use quire_layout::{PageDraft, PageInput, Region, RegionKind};
use quire_vision::{Models, View};

use crate::TableModel;

/// Below this confidence a geometric grid is doubtful.
const DOUBTFUL_GRID: f32 = 0.5;

pub(crate) struct Guide<'m> {
    pub models: &'m mut Models,
    pub tables: TableModel,
    pub is_scan: bool,
}

impl Guide<'_> {
    fn doubts(&self, confidence: f32) -> bool {
        self.tables == TableModel::Always
            || self.tables == TableModel::Auto && confidence < DOUBTFUL_GRID
    }

    fn seeks_tables(&self, draft: &PageDraft) -> bool {
        self.tables == TableModel::Always
            || self.tables == TableModel::Auto && self.is_scan && draft.looks_tabular
    }

    pub fn is_needed(&self, draft: &PageDraft) -> bool {
        self.models.has_layout_model()
            || self.seeks_tables(draft)
            || draft.tables().any(|(_, confidence)| self.doubts(confidence))
    }

    /// The page read again, and the names of the models that ran. `view` is turned as `first` found upright.
    pub fn reread(
        &mut self,
        input: &PageInput,
        first: &PageDraft,
        view: &View,
        progress: &mut dyn FnMut(),
    ) -> Result<(PageDraft, Vec<String>), Error> {
        let mut names = Vec::new();
        let mut regions = self.models.find_regions(view)?;
        let draft = if self.models.has_layout_model() {
            names.push(self.models.layout_model_name()?);
            quire_layout::read_guided(input.clone(), &regions)
        } else {
            first.clone()
        };
        let mut doubtful: Vec<Rect> = draft
            .tables()
            .filter(|(_, confidence)| self.doubts(*confidence))
            .map(|(bounds, _)| bounds)
            .collect();
        if doubtful.is_empty() && !self.seeks_tables(&draft) {
            return Ok((draft, names));
        }
        if self.seeks_tables(&draft) {
            let is_new = |seen: &Rect| draft.tables().all(|(known, _)| !known.touches(seen));
            doubtful.extend(self.models.find_tables(view)?.into_iter().filter(is_new));
        }
        for bounds in doubtful {
            progress();
            let lattice = self.models.table_lattice(view, bounds)?;
            regions.insert(0, Region { bounds, kind: RegionKind::Table(lattice) });
        }
        names.push(self.models.table_model_name()?);
        Ok((quire_layout::read_guided(input.clone(), &regions), names))
    }
}
