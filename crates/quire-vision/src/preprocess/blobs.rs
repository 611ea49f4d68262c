//! Finds blobs, or connected components: the sets of dark pixels that touch.

use image::GrayImage;

use crate::units::{PixelBox, Pixels};

/// Dark pixels side by side in one row.
#[derive(Clone, Copy)]
pub(super) struct Run {
    pub y: usize,
    pub start: usize,
    pub end: usize,
    /// An index into the blobs.
    pub blob: usize,
}

impl Run {
    pub fn bounds(&self) -> PixelBox {
        let [left, top, right] = [self.start, self.y, self.end].map(|at| Pixels(at as f32));
        PixelBox::new(left, top, right, top + Pixels(1.0))
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Blob {
    pub bounds: PixelBox,
    pub pixels: usize,
}

pub(crate) struct Blobs {
    pub list: Vec<Blob>,
    pub(super) runs: Vec<Run>,
}

impl Blobs {
    pub fn of(image: &GrayImage, ink: u8) -> Self {
        Self::of_runs(image, ink, 1)
    }

    /// Counts only the ink in runs at least `shortest` pixels long.
    pub(super) fn of_runs(image: &GrayImage, ink: u8, shortest: usize) -> Self {
        // Until all are joined, a run's `blob` is an earlier run that it touches, or itself.
        let mut runs: Vec<Run> = Vec::new();
        let mut above = 0..0;
        for (y, row) in image.chunks_exact(image.width() as usize).enumerate() {
            let first = runs.len();
            let mut end = 0;
            while let Some(gap) = row[end..].iter().position(|level| *level <= ink) {
                let start = end + gap;
                end = start + row[start..].iter().take_while(|level| **level <= ink).count();
                if end - start < shortest {
                    continue;
                }
                let own = runs.len();
                runs.push(Run { y, start, end, blob: own });
                above.start += runs[above.clone()].iter().take_while(|run| run.end < start).count();
                for other in above.clone() {
                    if runs[other].start > end {
                        break;
                    }
                    let a = root(&mut runs, own);
                    let b = root(&mut runs, other);
                    runs[a.max(b)].blob = a.min(b);
                }
            }
            above = first..runs.len();
        }
        let mut list: Vec<Blob> = Vec::new();
        for index in 0..runs.len() {
            let Run { start, end, blob: earlier, .. } = runs[index];
            let bounds = runs[index].bounds();
            runs[index].blob = if earlier == index { list.len() } else { runs[earlier].blob };
            match list.get_mut(runs[index].blob) {
                Some(blob) => {
                    *blob = Blob {
                        bounds: blob.bounds.union(&bounds),
                        pixels: blob.pixels + end - start,
                    }
                }
                None => list.push(Blob { bounds, pixels: end - start }),
            }
        }
        Self { list, runs }
    }
}

fn root(runs: &mut [Run], mut at: usize) -> usize {
    while runs[at].blob != at {
        runs[at].blob = runs[runs[at].blob].blob;
        at = runs[at].blob;
    }
    at
}
