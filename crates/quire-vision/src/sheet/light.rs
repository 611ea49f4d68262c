//! Paper to white, whatever light fell on it, and the level that parts ink from paper.

use image::GrayImage;

/// Paper in the deepest shadow is no darker. What is, is a scanner's lid or a photograph.
const DARKEST_PAPER: f32 = 56.0;
/// Ink is at least this much darker than paper; less is grain.
const LEAST_CONTRAST: f64 = 28.0;
/// A negative has less than this share of light pixels, and hardly any darker than its ground.
const MOST_LIGHT_SHARE: f32 = 0.25;

pub(super) fn histogram<'a>(pixels: impl IntoIterator<Item = &'a u8>) -> [usize; 256] {
    let mut counts = [0; 256];
    pixels.into_iter().for_each(|level| counts[*level as usize] += 1);
    counts
}

pub(super) fn percentile(counts: &[usize; 256], share: f32) -> u8 {
    let mut below = (counts.iter().sum::<usize>() as f32 * share) as usize;
    let passes = |count: &usize| below.checked_sub(*count).map(|rest| below = rest).is_none();
    counts.iter().position(passes).unwrap_or(255) as u8
}

/// Inverts light text on a dark ground, as of a microfilm or a screen.
pub(super) fn make_positive(image: &mut GrayImage) {
    let counts = histogram(image.iter().step_by(3));
    let [darkest, ground, upper, lightest] =
        [0.002, 0.5, 1.0 - MOST_LIGHT_SHARE, 0.998].map(|share| percentile(&counts, share));
    if ground < 128
        && lightest - ground > 2 * (ground - darkest)
        && upper < ground.midpoint(lightest)
    {
        image.iter_mut().for_each(|level| *level = !*level);
    }
}

/// Divides by the paper's brightness: what is left once every dark mark narrower than `window` pixels is closed.
/// The window is judged in this odd number of `cells`.
pub(super) fn even_out(image: &mut GrayImage, window: f32, cells: usize) {
    let (width, height) = (image.width() as usize, image.height() as usize);
    let cell = (window as usize / cells).max(1);
    let (columns, rows) = (width.div_ceil(cell), height.div_ceil(cell));
    let mut paper = vec![0.0; columns * rows];
    for (band, paper) in image.chunks(width * cell).zip(paper.chunks_mut(columns)) {
        for (column, paper) in paper.iter_mut().enumerate() {
            let span = column * cell..width.min((column + 1) * cell);
            // The mean of the lighter half is free of ink, and steadier than the lightest pixel.
            let mean_from = |least: u32| {
                let (mut sum, mut count) = (0, 0);
                for level in band.chunks(width).step_by(2).flat_map(|row| &row[span.clone()]) {
                    let counts = u32::from(u32::from(*level) >= least);
                    (sum, count) = (sum + counts * u32::from(*level), count + counts);
                }
                sum / count
            };
            *paper = mean_from(mean_from(0)) as f32;
        }
    }
    let paper = spread(&spread(&paper, columns, cells / 2, f32::max), columns, cells / 2, f32::min);
    let gains: Vec<f32> = paper.iter().map(|level| 255.0 / level.max(DARKEST_PAPER)).collect();

    let between_cells = |at: usize, count: usize| {
        let place = ((at as f32 + 0.5) / cell as f32 - 0.5).max(0.0);
        (place as usize, (place as usize + 1).min(count - 1), place.fract())
    };
    let across: Vec<_> = (0..width).map(|x| between_cells(x, columns)).collect();
    for (y, row) in image.chunks_exact_mut(width).enumerate() {
        let (above, below, share) = between_cells(y, rows);
        let gain =
            |x| gains[above * columns + x] * (1.0 - share) + gains[below * columns + x] * share;
        let gains: Vec<f32> = (0..columns).map(gain).collect();
        for (level, (left, right, share)) in row.iter_mut().zip(&across) {
            let gain = gains[*left] + (gains[*right] - gains[*left]) * share;
            *level = (f32::from(*level) * gain + 0.5) as u8;
        }
    }
}

/// Each cell becomes the pick of those within `reach`.
fn spread(
    cells: &[f32],
    columns: usize,
    reach: usize,
    pick: impl Fn(f32, f32) -> f32 + Copy,
) -> Vec<f32> {
    let around = |at: usize, count: usize| at.saturating_sub(reach)..count.min(at + reach + 1);
    let across: Vec<f32> = cells
        .chunks(columns)
        .flat_map(|row| {
            (0..columns).map(move |x| around(x, columns).map(|x| row[x]).fold(row[x], pick))
        })
        .collect();
    let down = |at: usize| {
        let rows = around(at / columns, cells.len() / columns);
        rows.map(|y| across[y * columns + at % columns]).fold(across[at], pick)
    };
    (0..cells.len()).map(down).collect()
}

/// The lightest level that is ink, by Otsu's method. `None` for blank paper.
pub(super) fn ink_level(image: &GrayImage) -> Option<u8> {
    let counts = histogram(image.iter().step_by(3)).map(|count| count as f64);
    let weight = |level: usize| level as f64 * counts[level];
    let (total, total_weight): (f64, f64) = (counts.iter().sum(), (0..256).map(weight).sum());
    let (mut dark, mut dark_weight) = (0.0, 0.0);
    let splits = (0..255).filter_map(|level| {
        (dark, dark_weight) = (dark + counts[level], dark_weight + weight(level));
        let (ink, paper) = (dark_weight / dark, (total_weight - dark_weight) / (total - dark));
        (paper - ink > LEAST_CONTRAST)
            .then(|| (dark * (total - dark) * (paper - ink).powi(2), ink.midpoint(paper)))
    });
    splits.max_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, level)| level as u8)
}
