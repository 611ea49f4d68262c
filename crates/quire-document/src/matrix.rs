//! Affine transforms of a page, on which `y` grows downwards.

use serde::{Deserialize, Serialize};

use crate::Rect;

/// `[a, b, c, d, e, f]`, as the PDF standard names them.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Matrix(pub [f32; 6]);

impl Default for Matrix {
    fn default() -> Self {
        Self::scale(1.0, 1.0)
    }
}

impl Matrix {
    pub fn scale(x: f32, y: f32) -> Self {
        Self([x, 0.0, 0.0, y, 0.0, 0.0])
    }

    pub fn shift(x: f32, y: f32) -> Self {
        Self([1.0, 0.0, 0.0, 1.0, x, y])
    }

    /// Clockwise, and exact at quarter turns.
    pub fn rotation(degrees: f32) -> Self {
        let (sin, cos) = degrees.to_radians().sin_cos();
        let (sin, cos) =
            if degrees % 90.0 == 0.0 { (sin.round(), cos.round()) } else { (sin, cos) };
        Self([cos, sin, -sin, cos, 0.0, 0.0])
    }

    pub fn point(&self, x: f32, y: f32) -> (f32, f32) {
        let [a, b, c, d, e, f] = self.0;
        (a * x + c * y + e, b * x + d * y + f)
    }

    /// The box around a transformed box.
    pub fn rect(&self, Rect { left, top, right, bottom }: Rect) -> Rect {
        let corners = [(left, top), (right, top), (left, bottom), (right, bottom)];
        Rect::around(corners.map(|(x, y)| self.point(x, y)).map(|(x, y)| Rect::new(x, y, x, y)))
    }

    /// This transform, followed by `next`.
    #[must_use]
    pub fn then(&self, next: &Self) -> Self {
        let [a, b, c, d, e, f] = self.0;
        let [na, nb, nc, nd, ..] = next.0;
        let (e, f) = next.point(e, f);
        Self([a * na + b * nc, a * nb + b * nd, c * na + d * nc, c * nb + d * nd, e, f])
    }

    #[must_use]
    pub fn inverse(&self) -> Self {
        let [a, b, c, d, e, f] = self.0;
        Self([d, -b, -c, a, c * f - d * e, b * e - a * f].map(|part| part / (a * d - b * c)))
    }
}
