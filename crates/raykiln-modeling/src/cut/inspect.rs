//! Finds whether objects are solid and bounded, and visits each shared object only once.

use std::sync::Arc;

use hashbrown::HashMap;
use raykiln_scene::{Bounds, Object, Shape, Survey};

#[derive(Default)]
pub struct Inspector {
    survey: Survey,
    solid: Answers,
    bounded: Answers,
}

/// An answer for each shared object, by its address. The objects are kept alive so that no address is reused.
type Answers = HashMap<usize, (Arc<Object>, bool)>;

impl Inspector {
    /// Returns true if an object has an inside.
    pub fn is_solid(&mut self, object: &Object) -> bool {
        every_shape(object, &mut self.solid, |shape| shape.why_not_solid().is_none())
    }

    /// A box around an object in its parent's coordinates, or `None` if the object may be unbounded.
    pub fn bounds(&mut self, object: &Object) -> Option<Bounds> {
        let is_bounded = |shape: &Shape| match shape {
            Shape::Plane(_) => false,
            Shape::Quadric(quadric) => quadric.ellipsoid_bounds().is_some(),
            _ => true,
        };
        every_shape(object, &mut self.bounded, is_bounded).then(|| self.survey.bounds(object))
    }
}

fn every_shape(object: &Object, answers: &mut Answers, holds: fn(&Shape) -> bool) -> bool {
    let Shape::Instances(instances) = &object.shape else {
        return holds(&object.shape)
            && object.shape.members().iter().all(|it| every_shape(it, answers, holds));
    };
    let address = Arc::as_ptr(&instances.object).addr();
    if !answers.contains_key(&address) {
        let answer = every_shape(&instances.object, answers, holds);
        answers.insert(address, (Arc::clone(&instances.object), answer));
    }
    answers[&address].1
}
