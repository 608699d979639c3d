//! One-dimensional searches.

/// The point of [low, high] where `is_below` turns from true to false; an end, if it never does.
pub(crate) fn bisect(mut low: f64, mut high: f64, steps: usize, is_below: impl Fn(f64) -> bool) -> f64 {
    for _ in 0..steps {
        let middle = (low + high) / 2.0;
        *(if is_below(middle) { &mut low } else { &mut high }) = middle;
    }
    (low + high) / 2.0
}

/// Where a smooth `f` turns from positive to negative in [low, high], to rounding; an end, if it never does.
///
/// So many `halvings` find a stretch on which `f` is nearly straight, and secants finish there.
pub fn root(low: f64, high: f64, halvings: usize, f: impl Fn(f64) -> f64) -> f64 {
    const TOLERANCE: f64 = 1e-13;

    let [mut before, mut after] = [low, high].map(|x| Point { x, y: f64::NAN });
    for halving in 0..f64::MANTISSA_DIGITS as usize {
        if halving >= halvings && (before.y - after.y).is_finite() {
            return secants([before, after], TOLERANCE * (after.x - before.x), f);
        }
        let x = before.x.midpoint(after.x);
        let y = f(x);
        *(if y > 0.0 { &mut before } else { &mut after }) = Point { x, y };
    }
    before.x.midpoint(after.x)
}

/// The same over the positive numbers from e⁻³⁰⁰·scale to e⁶⁰·scale, to full relative precision.
pub(crate) fn positive_root(scale: f64, f: impl Fn(f64) -> f64) -> f64 {
    scale * root(-300.0, 60.0, 9, |log| f(scale * log.exp())).exp()
}

/// A point of a function's graph.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Point {
    pub(crate) x: f64,
    pub(crate) y: f64,
}

/// Where a smooth and costly `f` reaches `target`, between a point below it and one that is not.
pub(crate) fn crossing(below: Point, above: Point, target: f64, f: impl Fn(f64) -> f64) -> f64 {
    const TOLERANCE: f64 = 1e-7;

    let ends = [below, above].map(|Point { x, y }| Point { x, y: y - target });
    secants(ends, TOLERANCE, |x| f(x) - target)
}

/// A zero between two points of opposite signs, by the Illinois rule.
fn secants([mut older, mut newer]: [Point; 2], tolerance: f64, f: impl Fn(f64) -> f64) -> f64 {
    const MOST_STEPS: usize = 40;

    for _ in 0..MOST_STEPS {
        let x = newer.x - newer.y * (newer.x - older.x) / (newer.y - older.y);
        if (x - newer.x).abs() <= tolerance {
            return x;
        }

        let y = f(x);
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
