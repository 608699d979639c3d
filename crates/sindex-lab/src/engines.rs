//! Which engine serves which settings.

use crate::{DesignKind, Engine, LabError, Loss, Method, Run};

/// The largest step at which a path is smooth enough for `auto` to choose `subspace`.
const SMALL_STEP: f64 = 0.004;

impl Run {
    /// Checks a forced engine, or picks the fastest valid one from the settings alone.
    pub(crate) fn choose_engine(&mut self, engine: Option<Engine>, design: Option<DesignKind>) -> Result<(), LabError> {
        if let Some((engine, reason)) = engine.and_then(|engine| Some((engine, self.objection(engine)?))) {
            return Err(LabError::setting(
                "engine",
                format!("{engine} cannot serve these settings: {reason}; use auto or plain"),
            ));
        }
        let settings = &self.settings;
        // Approximate engines are chosen only on drawn problems, where their accuracy has been measured.
        let long = self.data.is_none() && settings.d >= 256 && settings.steps >= 1000;
        let preferences = [
            (Engine::Krylov, long),
            (
                Engine::Subspace,
                long && settings.d >= 512 && settings.loss == Loss::Squared && settings.eta <= Some(SMALL_STEP),
            ),
            (Engine::Batched, true),
        ];
        let fastest = preferences.into_iter().find(|&(engine, wanted)| wanted && self.objection(engine).is_none());
        self.settings.engine = engine.or(fastest.map(|(engine, _)| engine)).unwrap_or(Engine::Plain);
        self.settings.design = design.unwrap_or(DesignKind::Stored);
        Ok(())
    }

    fn objection(&self, engine: Engine) -> Option<&'static str> {
        let is_linear = self.link.truncation() == Some(f64::INFINITY) && self.settings.loss == Loss::Correlation;
        match engine {
            Engine::Plain => None,
            _ if self.settings.method != Method::Gd => Some("it runs full-batch descent (the method gd) only"),
            Engine::Krylov if !is_linear => Some("it needs the quadratic link and the correlation loss"),
            _ => None,
        }
    }
}
