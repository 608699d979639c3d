//! W = XV: held in a basis of its own, or kept by a design that is short of memory.

use sindex_model::{Basis, Design, ModelError, RowMap};

pub(super) struct Images<'a> {
    pub(super) design: &'a mut dyn Design,
    /// Empty while the design keeps the images.
    held: Basis,
    image: Vec<f64>,
    /// Whether a row map must see all rows in one call.
    needs_whole_rows: bool,
}

impl<'a> Images<'a> {
    pub(super) fn new(design: &'a mut dyn Design, capacity: usize, needs_whole_rows: bool) -> Result<Self, ModelError> {
        Ok(Self {
            held: Basis::new(design.n(), capacity, design.precision())?,
            design,
            image: Vec::new(),
            needs_whole_rows,
        })
    }

    pub(super) fn clear(&mut self) {
        self.held.clear();
        if let Some(keeper) = self.design.image_keeper() {
            keeper.forget_images();
        }
    }

    /// Appends X·`direction`.
    pub(super) fn push(&mut self, direction: &[f64]) -> Result<(), ModelError> {
        if let Some(keeper) = self.design.image_keeper().filter(|_| !self.needs_whole_rows) {
            return keeper.keep_image(direction);
        }
        self.image.resize(self.design.n(), 0.0);
        self.design.mul(direction, &mut self.image)?;
        self.held.push(&self.image)
    }

    /// Wᵀw for w = f(Wc), and the sum of what `f` returns. Also adds w to `total`.
    pub(super) fn pass(&mut self, c: &[f64], f: &dyn RowMap, total: &mut [f64]) -> Result<(Vec<f64>, f64), ModelError> {
        if self.needs_whole_rows {
            return self.held.pass_whole(c, f, total);
        }
        match self.design.image_keeper() {
            Some(keeper) => keeper.pass_over_images(c, f, total),
            None => self.held.pass(c, f, total),
        }
    }
}
