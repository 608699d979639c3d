//! What ImageJ says in the description of a TIFF's first page.

/// ImageJ stores signed counts of 16 bits with this added, and records it as a calibration.
const SIGNED_SHIFT: f64 = 32768.0;

#[derive(Debug, Clone, Copy)]
pub(super) struct ImageJ {
    /// A large stack has only one page, and its other frames follow that page's pixels.
    pub(super) frames: u64,
    /// What was added to each count.
    pub(super) shift: f64,
}

impl ImageJ {
    /// `None` for any other program's description.
    pub(super) fn of(description: &str) -> Option<Self> {
        let value = |key: &str| {
            description
                .lines()
                .find_map(|line| line.strip_prefix(key)?.strip_prefix('='))
        };
        let number = |key: &str| value(key)?.trim().parse::<f64>().ok();
        value("ImageJ")?;

        let is_signed = [number("cf"), number("c0"), number("c1")] == [0.0, -SIGNED_SHIFT, 1.0].map(Some);
        Some(Self {
            frames: number("images").unwrap_or(1.0) as u64,
            shift: if is_signed { SIGNED_SHIFT } else { 0.0 },
        })
    }
}
