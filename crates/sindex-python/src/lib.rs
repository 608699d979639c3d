//! The native part of the Python package: typed bindings of `sindex::commands`. `python/sindex/` is what users call.

mod annotations;
mod arrays;
mod commands;
mod errors;
mod gaussian;
mod own;
mod predict;
mod reply;
mod spelling;
mod tables;
mod tensors;
mod utilities;
mod waiting;
mod work;

#[pyo3::pymodule]
mod _native {
    #[pymodule_export]
    use crate::commands::{apply, check, fit, growth, plot, run, sample, spectrum, sweep, theory};
    #[pymodule_export]
    use crate::gaussian::Gaussian;
    #[pymodule_export]
    use crate::predict::predict;
    #[pymodule_export]
    use crate::utilities::{check_link, check_loss, main, restyle, save_picture, settings_help};

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");
}
