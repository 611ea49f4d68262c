//! PDF's affine transforms.

use pdfium_render::prelude::FS_MATRIX;
use quire_document::Rect;

/// `[a, b, c, d, e, f]`, as the PDF standard names them.
#[derive(Clone, Copy, Debug)]
pub(super) struct Matrix(pub [f32; 6]);

impl Matrix {
    /// Runs a call that writes a matrix; the identity if it writes none.
    pub fn from_call(call: impl FnOnce(*mut FS_MATRIX) -> i32) -> Self {
        let mut raw = FS_MATRIX { a: 1.0, b: 0.0, c: 0.0, d: 1.0, e: 0.0, f: 0.0 };
        call(&raw mut raw);
        Self([raw.a, raw.b, raw.c, raw.d, raw.e, raw.f])
    }

    pub fn point(&self, x: f32, y: f32) -> (f32, f32) {
        let [a, b, c, d, e, f] = self.0;
        (a * x + c * y + e, b * x + d * y + f)
    }

    /// The box around a transformed box.
    pub fn rect(&self, rect: Rect) -> Rect {
        let corners = [
            (rect.left, rect.top),
            (rect.right, rect.top),
            (rect.left, rect.bottom),
            (rect.right, rect.bottom),
        ];
        Rect::around(corners.map(|(x, y)| self.point(x, y)).map(|(x, y)| Rect::new(x, y, x, y)))
    }

    /// This transform, followed by `next`.
    pub fn then(&self, next: &Self) -> Self {
        let ([a, b, c, d, e, f], [na, nb, nc, nd, ..]) = (self.0, next.0);
        let (e, f) = next.point(e, f);
        Self([a * na + b * nc, a * nb + b * nd, c * na + d * nc, c * nb + d * nd, e, f])
    }
}
