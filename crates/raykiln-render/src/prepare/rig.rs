//! Prepares a scene for each frame of an animation, and builds the BVHs of its large rigid objects only once.

use std::sync::Arc;

use glam::DAffine3;
use raykiln_scene::{Instances, Invalid, Object, Scene, Shape};

use super::{Cache, Degenerate, Lowering, Prepared, WorkingSpace};

/// An object with no more shapes than this is cheaper to rebuild than to trace as an instance.
const FEW_SHAPES: usize = 1000;

/// A scene, some of whose objects can be given new transforms.
pub struct Rig {
    scene: Scene,
    movers: Vec<Vec<usize>>,
    space: WorkingSpace,
    cache: Cache,
    /// The degenerate shapes in the whole scene. A pose does not visit those in cached objects.
    degenerate: Option<Degenerate>,
}

impl Rig {
    /// Each of `movers` is the path to an object: its index in the scene, and then its index in each parent's
    /// [parts](Object::parts_mut).
    pub fn new(mut scene: Scene, movers: Vec<Vec<usize>>) -> Result<Self, Invalid> {
        // The working space is chosen first, because instances would hide their shapes from that choice.
        let (space, mut cache) = Prepared::begin(&scene)?;
        share_rigid_parts(scene.objects.iter_mut(), &Vec::from_iter(movers.iter().map(Vec::as_slice)));
        let mut lowering = Lowering::new(&scene, &mut cache);
        lowering.gather_all(&space);
        let degenerate = lowering.degenerate;
        Ok(Self { scene, movers, space, cache, degenerate })
    }

    /// Prepares the scene with these transforms for its moving objects.
    pub fn pose(&self, transforms: &[DAffine3]) -> Result<Prepared, Invalid> {
        let (mut scene, cache) = (self.scene.clone(), self.cache.clone());
        for (path, &transform) in self.movers.iter().zip(transforms) {
            if let Some(object) = Object::find_mut(&mut scene.objects, path) {
                object.transform = transform;
            }
        }
        scene.validate()?;
        let mut prepared = Prepared::lower(&scene, self.space, cache);
        prepared.degenerate = self.degenerate.clone().or(prepared.degenerate);
        prepared.build_hierarchy();
        Ok(prepared)
    }
}

/// Makes an instance of each large object inside which nothing moves.
fn share_rigid_parts<'a>(objects: impl Iterator<Item = &'a mut Object>, movers: &[&[usize]]) {
    for (index, object) in objects.enumerate() {
        let within: Vec<_> = movers
            .iter()
            .filter_map(|path| path.strip_prefix(&[index]))
            .filter(|path| !path.is_empty())
            .collect();
        if !within.is_empty() {
            share_rigid_parts(object.parts_mut(), &within);
        } else if shapes_to_build(object) > FEW_SHAPES {
            let rigid = std::mem::replace(object, Object::new(Shape::Group(Vec::new())));
            (object.transform, object.source) = (rigid.transform, rigid.source.clone());
            let shared = Arc::new(Object { transform: DAffine3::IDENTITY, ..rigid });
            object.shape = Instances { object: shared, placements: vec![DAffine3::IDENTITY] }.into();
        }
    }
}

fn shapes_to_build(object: &Object) -> usize {
    object.shape.item_count() + object.shape.members().iter().map(shapes_to_build).sum::<usize>()
}
