//! The one place where settings get their defaults and are checked.

use std::path::Path;
use std::sync::Arc;

use crate::data::Dataset;
use crate::{
    DesignKind, Engine, Geometry, LabError, Loss, Method, Precision, Resolved, Run, Settings, Start, StopRule,
};

pub(crate) const MAX_TRIALS: u64 = 10_000_000;
const MAX_SIZE: u64 = 1_000_000_000_000;
const MAX_STEPS: u64 = 1_000_000_000_000_000;

impl Settings {
    /// Fills in defaults, reads the data file if there is one, checks every value and chooses the engine.
    pub fn resolve(&self) -> Result<Run, LabError> {
        self.resolve_alone(self.load_data()?)
    }

    /// The same for data that is in memory, in place of a data file.
    pub fn resolve_on(&self, data: Dataset) -> Result<Run, LabError> {
        if let Some(key) = ["data", "labels", "target"]
            .into_iter()
            .find(|key| self.get(key).is_some())
        {
            return Err(LabError::setting(key, "the data is in memory; leave this out"));
        }
        self.resolve_alone(Some(self.in_precision(data)?))
    }

    fn in_precision(&self, data: Dataset) -> Result<Arc<Dataset>, LabError> {
        data.in_precision(self.choice("precision")?.unwrap_or(Precision::F64))
            .map(Arc::new)
    }

    fn resolve_alone(&self, data: Option<Arc<Dataset>>) -> Result<Run, LabError> {
        let mut run = self.resolve_with(data)?;
        // A sweep's cells skip this: their engine must not depend on the number of trials.
        if run.settings.trials == 1
            && run.settings.engine == Engine::Batched
            && self.choice::<Engine>("engine")?.is_none()
        {
            run.settings.engine = Engine::Plain;
        }
        Ok(run)
    }

    pub(crate) fn load_data(&self) -> Result<Option<Arc<Dataset>>, LabError> {
        let Some(file) = self.get("data").map(Path::new) else {
            return match ["labels", "target"].into_iter().find(|key| self.get(key).is_some()) {
                Some(key) => Err(LabError::setting(
                    key,
                    "there is no data file; set `data` or leave this out",
                )),
                None => Ok(None),
            };
        };
        let data = Dataset::read(file, self.get("labels").map(Path::new), self.get("target"))?;
        self.in_precision(data).map(Some)
    }

    /// The keys that are set although the method has no use for them, each with the reason.
    pub(crate) fn idle_keys(&self) -> Result<Vec<(&'static str, &'static str)>, LabError> {
        let method = self.choice("method")?.unwrap_or(Method::Gd);
        let rules = [
            (
                "time",
                method != Method::Flow,
                "only the method flow has a time; set the method or leave this out",
            ),
            (
                "eta",
                method == Method::Flow,
                "the flow has no step size; give its `time`",
            ),
            ("steps", method == Method::Sgd, "sgd takes `passes` and `batch` instead"),
            (
                "batch",
                method != Method::Sgd,
                "only the method sgd has a batch; set the method or leave this out",
            ),
            (
                "passes",
                method != Method::Sgd,
                "only the method sgd has passes; set the method or leave this out",
            ),
        ];
        Ok(rules
            .into_iter()
            .filter(|&(key, idle, _)| idle && self.get(key).is_some())
            .map(|(key, _, why)| (key, why))
            .collect())
    }

    pub(crate) fn resolve_with(&self, data: Option<Arc<Dataset>>) -> Result<Run, LabError> {
        if let Some(&(key, why)) = self.idle_keys()?.first() {
            return Err(LabError::setting(key, why));
        }
        let link = sindex_links::parse(self.get("link").unwrap_or("hard:8"))
            .map_err(|error| LabError::setting("link", error))?;
        let loss = self.choice("loss")?.unwrap_or(Loss::Squared);
        let student = self
            .get("student")
            .map_or(Ok(link.clone()), sindex_links::parse)
            .map_err(|error| LabError::setting("student", error))?;
        if loss == Loss::Amplitude && student.range().0 < 0.0 {
            return Err(LabError::setting(
                "loss",
                format!(
                    "amplitude takes roots, and the link {} can be negative; use squared",
                    student.name()
                ),
            ));
        }
        let method = self.choice("method")?.unwrap_or(Method::Gd);
        let figure_1 = loss == Loss::Correlation;
        let geometry = self.choice("geometry")?.unwrap_or(if figure_1 {
            Geometry::Sphere
        } else {
            Geometry::Euclidean
        });
        let (n, d, delta) = self.size(data.as_deref())?;

        let level = [&student, &link]
            .into_iter()
            .find_map(|link| link.truncation().filter(|level| level.is_finite()));
        let mut variables = vec![("d", d as f64), ("n", n as f64), ("delta", delta)];
        variables.extend(level.map(|level| ("M", level)));
        let variables = &variables[..];
        let default_eta = match (method, figure_1) {
            (Method::Sgd, _) if loss == Loss::Amplitude => "0.5/d",
            _ if loss == Loss::Amplitude => "0.5",
            (Method::Sgd, true) => "0.1/d",
            (Method::Sgd, false) => "0.02/d",
            (_, true) => "0.1",
            (_, false) if level.is_some() => "0.1/M^2",
            (_, false) => "0.1/8^2",
        };
        let eta = (method != Method::Flow)
            .then(|| self.positive("eta", default_eta, variables))
            .transpose()?;
        let default_time = if figure_1 { "100*max(1, ln(d)^2)" } else { "40" };
        let time = (method == Method::Flow)
            .then(|| self.positive("time", default_time, variables))
            .transpose()?;
        let batch = self.count("batch", "1", [1, n as u64], variables)?;
        let passes = self.count("passes", "1", [1, MAX_STEPS / n as u64], variables)?;
        let steps = match method {
            Method::Gd => self.count(
                "steps",
                if figure_1 { "1000*ln(d)^2" } else { "20000" },
                [0, MAX_STEPS],
                variables,
            )?,
            Method::Flow => self.count("steps", "100000", [1, MAX_STEPS], variables)?,
            Method::Sgd => passes * (n as u64).div_ceil(batch),
        };

        let (init, radius) = self.start(data.as_deref(), variables)?;
        let init_radius = if geometry == Geometry::Sphere { 1.0 } else { radius };
        let noise = match self.number("noise", "0", variables)? {
            noise if noise < 0.0 => return Err(LabError::setting("noise", "a standard deviation cannot be negative")),
            noise if noise > 0.0 && data.is_some() => {
                return Err(LabError::setting(
                    "noise",
                    "the data file sets the labels; leave this out",
                ));
            }
            noise => noise.abs(),
        };
        let success = self.positive("success", self.get("stop_overlap").unwrap_or("0.25"), variables);
        let stop_overlap = self
            .get("stop_overlap")
            .map(|_| self.positive("stop_overlap", "", variables))
            .transpose()?;
        if stop_overlap > Some(1.0) {
            return Err(LabError::setting("stop_overlap", "a squared overlap is at most 1"));
        } else if stop_overlap.is_some() && data.as_ref().is_some_and(|data| data.teacher.is_none()) {
            return Err(LabError::setting(
                "stop_overlap",
                "the overlap is unknown; add `theta_star` to the data file",
            ));
        }
        let seed = self.get("seed").unwrap_or("0");
        let seed = seed.trim().parse().map_err(|_| {
            LabError::setting(
                "seed",
                format!("must be a whole number from 0 to 2^64 − 1, not `{seed}`"),
            )
        })?;

        let settings = Resolved {
            link: link.name(),
            student: student.name(),
            noise,
            init,
            success: success?,
            loss,
            method,
            geometry,
            d,
            n,
            delta,
            data: self.get("data").map(String::from),
            labels: self.get("labels").map(String::from),
            target: self.get("target").map(String::from),
            eta,
            steps,
            time,
            batch: (method == Method::Sgd).then_some(batch as usize),
            passes: (method == Method::Sgd).then_some(passes),
            init_radius,
            trials: self.count("trials", "1", [1, MAX_TRIALS], variables)? as usize,
            seed,
            block: self.count("block", "min(16, d)", [1, d as u64], variables)? as usize,
            stop: self.choice("stop")?.unwrap_or(StopRule::Converged),
            stop_overlap,
            engine: Engine::Plain,
            design: DesignKind::Stored,
            memory: Some(self.positive("memory", "8", variables)?),
            precision: self.choice("precision")?.unwrap_or(Precision::F64),
            record_every: self.count("record_every", "0", [0, MAX_STEPS], variables)?,
        };
        let mut run = Run {
            settings,
            link,
            student,
            data,
        };
        run.choose_engine(self.choice("engine")?, self.choice("design")?)?;
        Ok(run)
    }

    /// The start and its radius.
    fn start(&self, data: Option<&Dataset>, variables: crate::settings::Variables) -> Result<(Start, f64), LabError> {
        let stored = data
            .and_then(|data| data.start.as_deref())
            .map(sindex_model::vector::norm);
        let init = self
            .get("init")
            .map_or(Ok(if stored.is_some() { Start::File } else { Start::Random }), |text| {
                text.to_string().try_into()
            })?;
        match (init, stored) {
            (Start::File, None) => Err(LabError::setting("init", "there is no data file with a `theta0`")),
            (Start::File, Some(length)) if self.get("init_radius").is_none() => Ok((init, length)),
            (Start::Overlap(_), _) if data.is_some_and(|data| data.teacher.is_none()) => Err(LabError::setting(
                "init",
                "a start at a given overlap needs `theta_star` in the data file",
            )),
            _ => Ok((
                init,
                self.positive(
                    "init_radius",
                    if init == Start::Random { "1/d^2" } else { "1" },
                    variables,
                )?,
            )),
        }
    }

    /// n, d and δ.
    fn size(&self, data: Option<&Dataset>) -> Result<(usize, usize, f64), LabError> {
        if let Some(data) = data {
            if let Some(key) = ["d", "n", "delta"].into_iter().find(|key| self.get(key).is_some()) {
                return Err(LabError::setting(key, "the data file sets the size; leave this out"));
            }
            return Ok((data.x.n(), data.x.d(), data.x.n() as f64 / data.x.d() as f64));
        }
        let d = self.count("d", "256", [1, MAX_SIZE], &[])? as usize;
        let variables = &[("d", d as f64)];
        if self.get("n").is_some() {
            if self.get("delta").is_some() {
                return Err(LabError::setting("n", "give `n` or `delta`, not both"));
            }
            let n = self.count("n", "", [1, MAX_SIZE], variables)? as usize;
            return Ok((n, d, n as f64 / d as f64));
        }
        let delta = self.positive("delta", "10", variables)?;
        match (delta * d as f64).round() {
            n if (1.0..=MAX_SIZE as f64).contains(&n) => Ok((n as usize, d, delta)),
            n => Err(LabError::setting(
                "delta",
                format!("gives n = {n:e} samples at d = {d}; n must be from 1 to 1e12, and fit in memory"),
            )),
        }
    }
}
