//! Which engine and design serve which settings.

use crate::{DesignKind, Engine, LabError, Loss, Method, Run, Start};

/// The largest step at which a path is smooth enough for `auto` to choose `subspace`.
const SMALL_STEP: f64 = 0.004;
/// Up to this dimension `auto` stores X, so that runs can be paired.
const ALWAYS_STORED: usize = 4096;
/// Bytes of X above which `auto` never stores it.
const NEVER_STORED: f64 = 8e9;

impl Run {
    /// Checks a forced engine and design, and picks the fastest valid ones for the rest, from the settings alone.
    pub(crate) fn choose_engine(&mut self, engine: Option<Engine>, design: Option<DesignKind>) -> Result<(), LabError> {
        if let Some((engine, reason)) = engine.and_then(|engine| Some((engine, self.objection(engine, design)?))) {
            return Err(LabError::setting(
                "engine",
                format!("{engine} cannot serve these settings: {reason}; use auto or plain"),
            ));
        }
        let settings = &self.settings;
        // Approximate engines are chosen only on drawn problems, where their accuracy has been measured.
        let long = self.data.is_none() && settings.d >= 256 && (settings.steps >= 1000 || settings.d > ALWAYS_STORED);
        let preferences = [
            (Engine::Chain, true),
            (Engine::Krylov, long),
            (
                Engine::Subspace,
                long && settings.d >= 512
                    && settings.loss == Loss::Squared
                    && settings.eta <= Some(SMALL_STEP)
                    && self.student.truncation().is_some(),
            ),
            (Engine::Batched, true),
        ];
        let fastest = preferences
            .into_iter()
            .find(|&(engine, wanted)| wanted && self.objection(engine, design).is_none());
        self.settings.engine = engine.or(fastest.map(|(engine, _)| engine)).unwrap_or(Engine::Plain);
        self.settings.design = match (design, self.lazy_objection()) {
            _ if self.settings.engine == Engine::Chain => DesignKind::Fresh,
            (Some(DesignKind::Fresh), _) => {
                return Err(LabError::setting(
                    "design",
                    "only the engine chain draws fresh samples; use auto",
                ));
            }
            (Some(DesignKind::Lazy), Some(reason)) => {
                return Err(LabError::setting(
                    "design",
                    format!("lazy cannot serve these settings: {reason}; use auto or stored"),
                ));
            }
            (Some(design), _) => design,
            (None, None) if self.prefers_lazy() => DesignKind::Lazy,
            (None, _) => DesignKind::Stored,
        };
        if self.settings.design != DesignKind::Stored {
            // Each trial draws its own data.
            self.settings.block = 1;
            if engine.is_none() && self.settings.engine == Engine::Batched {
                self.settings.engine = Engine::Plain;
            }
        }
        self.settings.memory = self
            .settings
            .memory
            .filter(|_| self.settings.design == DesignKind::Lazy);
        Ok(())
    }

    fn objection(&self, engine: Engine, design: Option<DesignKind>) -> Option<&'static str> {
        let is_linear =
            self.objective().link().truncation() == Some(f64::INFINITY) && self.settings.loss == Loss::Correlation;
        match engine {
            Engine::Plain => None,
            Engine::Chain if self.settings.passes != Some(1) => Some("it runs one pass of the method sgd only"),
            Engine::Chain if self.data.is_some() => Some("it draws its own samples, and cannot use a data file"),
            Engine::Chain if design.is_some_and(|design| design != DesignKind::Fresh) => {
                Some("it has no design matrix, stored or lazy")
            }
            Engine::Chain if matches!(self.settings.init, Start::Spectral | Start::OptimalSpectral) => {
                Some("a spectral start needs the data beforehand")
            }
            Engine::Chain => None,
            _ if self.settings.method != Method::Gd => Some("it runs full-batch descent (the method gd) only"),
            Engine::Krylov if !is_linear => Some("it needs the quadratic link and the correlation loss"),
            _ => None,
        }
    }

    fn lazy_objection(&self) -> Option<&'static str> {
        if self.data.is_some() {
            Some("it draws a Gaussian X, and cannot use a data file")
        } else {
            (self.settings.method == Method::Sgd)
                .then_some("sgd needs single rows, and a lazy design has only products")
        }
    }

    /// A lazy design pays while the products are far fewer than d.
    fn prefers_lazy(&self) -> bool {
        let (n, d) = (self.settings.n as f64, self.settings.d as f64);
        self.settings.d > ALWAYS_STORED
            && (self.likely_products() <= d / 8.0 || n * d * self.entry_bytes() > NEVER_STORED)
    }
}
