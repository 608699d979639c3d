//! A link under the name that it was registered with.

use sindex_links::Link;

pub(super) struct Named {
    pub(super) name: String,
    pub(super) link: Box<dyn Link>,
}

impl Link for Named {
    fn name(&self) -> String {
        self.name.clone()
    }

    fn at(&self, z: f64) -> [f64; 3] {
        self.link.at(z)
    }

    fn kinks(&self) -> &[f64] {
        self.link.kinks()
    }

    fn is_even(&self) -> bool {
        self.link.is_even()
    }

    fn range(&self) -> (f64, f64) {
        self.link.range()
    }

    fn truncation(&self) -> Option<f64> {
        self.link.truncation()
    }

    fn log_odds(&self) -> Option<&dyn Link> {
        self.link.log_odds()
    }

    fn is_costly_to_call(&self) -> bool {
        self.link.is_costly_to_call()
    }

    fn at_each(&self, z: &[f64]) -> Vec<[f64; 3]> {
        self.link.at_each(z)
    }

    fn block(&self, z: &[f64], values: &mut [f64], slopes: &mut [f64]) {
        self.link.block(z, values, slopes);
    }
}
