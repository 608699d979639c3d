//! The native part of the Python package. It moves arrays and waits for work; `python/sindex/` is what users call.

mod arrays;
mod commands;
mod lazy;
mod waiting;

#[pyo3::pymodule]
mod _native {
    #[pymodule_export]
    use crate::commands::{call, convert_picture, link_values, main, settings_help};
    #[pymodule_export]
    use crate::lazy::LazyGaussian;

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");
}
