//! The readers and writers, against bytes that this crate did not write: built from each format's specification, or
//! saved by NumPy and SciPy (`fixtures/make.py`).

mod common;
mod corruption;
mod frames;
mod kinds;
mod mat;
mod npy;
mod npz;
mod outputs;
mod table;
mod tensors;
mod text;
mod writers;
