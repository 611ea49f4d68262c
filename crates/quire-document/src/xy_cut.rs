//! The XY-cut: parts boxes where white space runs right through them. Pages and slides both find
//! their reading order with it, and each chooses for itself which cut to take first.

use crate::Rect;

/// What a cut parts boxes into.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cut {
    Columns,
    Rows,
}

impl Cut {
    /// Sorts `items` from the left or from the top, and gives the index of each that follows a gap
    /// of at least `narrowest` points. A negative width lets boxes overlap by that much.
    pub fn gaps<T>(
        self,
        items: &mut [T],
        narrowest: f32,
        bounds: impl Fn(&T) -> Rect,
    ) -> Vec<usize> {
        items.sort_by(|a, b| self.start(bounds(a)).total_cmp(&self.start(bounds(b))));
        let mut gaps = Vec::new();
        let mut reach = f32::MIN;
        for (index, item) in items.iter().enumerate() {
            let is_close = self.start(bounds(item)) < reach + narrowest;
            if index > 0 && !is_close {
                gaps.push(index);
            }
            reach = reach.max(self.end(bounds(item)));
        }
        gaps
    }

    /// The items between the [`gaps`](Self::gaps), in order.
    pub fn parts<T>(
        self,
        mut items: Vec<T>,
        narrowest: f32,
        bounds: impl Fn(&T) -> Rect,
    ) -> Vec<Vec<T>> {
        let mut parts = Vec::new();
        for gap in self.gaps(&mut items, narrowest, bounds).into_iter().rev() {
            parts.push(items.split_off(gap));
        }
        if !items.is_empty() {
            parts.push(items);
        }
        parts.reverse();
        parts
    }

    fn start(self, bounds: Rect) -> f32 {
        match self {
            Self::Columns => bounds.left,
            Self::Rows => bounds.top,
        }
    }

    fn end(self, bounds: Rect) -> f32 {
        match self {
            Self::Columns => bounds.right,
            Self::Rows => bounds.bottom,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_gap_must_run_past_every_box_and_be_wide_enough() {
        let wide = Rect::new(0.0, 0.0, 50.0, 10.0);
        let narrow = Rect::new(10.0, 9.0, 20.0, 20.0);
        let aside = Rect::new(54.0, 30.0, 60.0, 40.0);
        let parts = |cut: Cut, narrowest| cut.parts(vec![aside, narrow, wide], narrowest, |b| *b);
        assert_eq!(parts(Cut::Columns, 4.0), [vec![wide, narrow], vec![aside]]);
        assert_eq!(parts(Cut::Columns, 5.0), [[wide, narrow, aside]]);
        assert_eq!(parts(Cut::Rows, -1.0), [[wide], [narrow], [aside]]);
    }
}
