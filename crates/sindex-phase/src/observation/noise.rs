//! How the variance of a label grows with its signal.

/// No row counts as quieter than one with this share of the mean signal.
const QUIET_SHARE: f64 = 0.1;
/// A growing variance must raise twice the log likelihood by this much, which chance does once in a thousand.
const CLEAR_GAIN: f64 = 10.8;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Growth {
    Constant,
    /// As that of counts.
    WithSignal,
    /// As under a fluctuating gain.
    WithSquare,
}

impl Growth {
    pub(crate) fn power(self) -> u32 {
        match self {
            Self::Constant => 0,
            Self::WithSignal => 1,
            Self::WithSquare => 2,
        }
    }

    /// The variance of each row, up to a common factor.
    pub(crate) fn variances(self, signals: &[f64]) -> Vec<f64> {
        let mean = (signals.iter().sum::<f64>() / signals.len() as f64).max(f64::MIN_POSITIVE);
        let variance = |signal: &f64| (signal / mean + QUIET_SHARE).powi(self.power() as i32);
        signals.iter().map(variance).collect()
    }

    /// The growth under which some fit's residuals are likeliest, if it is clearly not constant. A fit hides the noise
    /// of the rows that it weighs most, so each growth is given the fit that suits it best.
    pub(crate) fn likeliest(fits: &[Residuals]) -> Self {
        let cost = |growth: Self| {
            let best = fits.iter().map(|fit| growth.cost(fit)).fold(f64::INFINITY, f64::min);
            best + CLEAR_GAIN * f64::from(growth.power())
        };

        let costs = [Self::Constant, Self::WithSignal, Self::WithSquare].map(|growth| (growth, cost(growth)));
        costs
            .into_iter()
            .min_by(|a, b| a.1.total_cmp(&b.1))
            .map_or(Self::Constant, |(growth, _)| growth)
    }

    /// Twice the negative log likelihood of normal residuals, up to a constant.
    fn cost(self, Residuals { signals, residuals }: &Residuals) -> f64 {
        let variances = self.variances(signals);
        let squares: f64 = residuals
            .iter()
            .zip(&variances)
            .map(|(residual, variance)| residual * residual / variance)
            .sum();
        signals.len() as f64 * squares.ln() + variances.iter().map(|variance| variance.ln()).sum::<f64>()
    }
}

/// What a fit predicts for each row, and what it leaves.
pub(crate) struct Residuals {
    pub(crate) signals: Vec<f64>,
    pub(crate) residuals: Vec<f64>,
}
