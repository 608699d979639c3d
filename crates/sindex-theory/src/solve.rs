//! One-dimensional searches.

/// The point of [low, high] where `is_below` turns from true to false; an end, if it never does.
pub(crate) fn bisect(mut low: f64, mut high: f64, steps: usize, is_below: impl Fn(f64) -> bool) -> f64 {
    for _ in 0..steps {
        let middle = (low + high) / 2.0;
        *(if is_below(middle) { &mut low } else { &mut high }) = middle;
    }
    (low + high) / 2.0
}

/// The same over the positive numbers from e⁻³⁰⁰·scale to e⁶⁰·scale, to full relative precision.
pub(crate) fn bisect_positive(scale: f64, is_below: impl Fn(f64) -> bool) -> f64 {
    scale * bisect(-300.0, 60.0, 60, |log| is_below(scale * log.exp())).exp()
}

/// A point of a function's graph.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Point {
    pub(crate) x: f64,
    pub(crate) y: f64,
}

/// Where a smooth and costly `f` reaches `target`, between a point below it and one that is not (the Illinois rule).
pub(crate) fn crossing(below: Point, above: Point, target: f64, f: impl Fn(f64) -> f64) -> f64 {
    const MOST_STEPS: usize = 40;
    const TOLERANCE: f64 = 1e-7;

    let [mut older, mut newer] = [below, above].map(|Point { x, y }| Point { x, y: y - target });
    for _ in 0..MOST_STEPS {
        let x = newer.x - newer.y * (newer.x - older.x) / (newer.y - older.y);
        if (x - newer.x).abs() < TOLERANCE {
            return x;
        }

        let y = f(x) - target;
        if (y < 0.0) == (newer.y < 0.0) {
            // An end that stays is given less weight, or it would stay for ever.
            older.y /= 2.0;
        } else {
            older = newer;
        }
        newer = Point { x, y };
    }
    newer.x
}

/// The highest point of `f` between `low` and `high`, from one that is above both ends (golden sections).
pub(crate) fn summit(mut low: f64, mut best: Point, mut high: f64, f: impl Fn(f64) -> f64) -> Point {
    const STEPS: usize = 12;
    const GOLDEN_SHARE: f64 = 0.381_966;

    for _ in 0..STEPS {
        let farther_end = if best.x - low > high - best.x { low } else { high };
        let x = best.x + GOLDEN_SHARE * (farther_end - best.x);
        let mut other = Point { x, y: f(x) };
        if other.y > best.y {
            std::mem::swap(&mut best, &mut other);
        }
        *(if other.x < best.x { &mut low } else { &mut high }) = other.x;
    }
    best
}
