//! The pictures that this crate's tests share.

use std::sync::LazyLock;

use image::GrayImage;
use image::imageops::crop_imm;

static LEASE: LazyLock<GrayImage> = LazyLock::new(|| {
    let file = include_bytes!("../../../tests/scans/lease.png");
    image::load_from_memory(file).unwrap().into_luma8()
});

/// The top of a Polish lease at 300 dpi: its title, and as much prose as fits in `height`.
pub(crate) fn lease(height: u32) -> GrayImage {
    crop_imm(&*LEASE, 0, 0, 2000, height).to_image()
}
