//! The measures of a name with stars.

use crate::engine::Sim;
use crate::model::{Aspect, Measure, Star, Symbol};

impl Sim<'_> {
    /// The mean over the members that have a measure, and absent if none has.
    pub(super) fn mean_of_members(&self, star: &Star, aspect: Option<Aspect>) -> Option<f64> {
        let values = star.members.iter().filter_map(|member| match *member {
            Symbol::Element(id) => self.measure(&Measure::Of(id, aspect?)),
            Symbol::Measure(index) => self.measure(&Measure::Own(index)),
            _ => None,
        });
        let (mut sum, mut count) = (0.0, 0.0);
        for value in values {
            sum += value;
            count += 1.0;
        }
        (count > 0.0).then(|| sum / count)
    }
}
