//! Prints the seconds that the default solver takes to find θ in a data file, without reading it or the account.

use std::time::Instant;

use sindex::data::Dataset;
use sindex::fit::Estimator;

fn main() -> anyhow::Result<()> {
    // Plain `cargo bench` gives no file, only flags.
    let Some(file) = std::env::args().skip(1).find(|argument| !argument.starts_with('-')) else {
        return Ok(());
    };
    let (data, estimator) = (
        Dataset::read(file.as_ref(), None, None)?,
        Estimator::parse("quadratic")?,
    );
    let began = Instant::now();
    let theta = estimator.estimate(data.x(), data.labels())?;
    println!("{}", began.elapsed().as_secs_f64());
    let error_sq = data
        .teacher()
        .map(|teacher| sindex::model::error_sq(&theta, teacher, true));
    anyhow::ensure!(
        error_sq.is_some_and(|error_sq| error_sq < 1e-12),
        "θ* was not recovered"
    );
    Ok(())
}
