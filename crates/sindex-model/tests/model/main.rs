//! The designs through their public interface.

mod fast;
mod lazy;
mod products;
