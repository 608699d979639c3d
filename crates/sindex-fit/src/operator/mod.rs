//! X as products and solves. Nothing here knows of labels or links.
//!
//! A fit works on the *scaled* matrix R·X·C, whose rows and columns have equal lengths. [`factored::Factored`] holds
//! it with the inverse of its Gram matrix. faer runs on one thread in each task, so threads change no bit.

mod balance;
pub(crate) mod bulk;
pub(crate) mod dense;
pub(crate) mod factored;
pub(crate) mod gram;
pub(crate) mod intercept;
pub(crate) mod inverse;
pub(crate) mod jacobian;
pub(crate) mod moments;
pub(crate) mod principal;
pub(crate) mod products;
pub(crate) mod scaled;
pub(crate) mod terms;
mod whitened;
