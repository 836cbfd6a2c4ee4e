//! Lowers the scene's tree of objects to the kernel's primitives and volumes. Transforms are applied
//! here, in `f64`; only instances of some size keep theirs.

use std::borrow::Cow;
use std::collections::HashMap;
use std::sync::Arc;

use glam::{DAffine3, DVec3};
use raykiln_kernel::{Builder, Geometry, INHERIT, Placement, Skipped, Tag, Trim, Volume};
use raykiln_scene::{Bounds, Instances, Object, Operation, Optics, PerItem, Scene, Shape, Source, Survey};

use super::finish::{Finishes, Tags};
use super::{Degenerate, WorkingSpace, shapes};

/// Instances that come to no more shapes than this are copied out.
const FEW_SHAPES: usize = 32;

/// What an object gets from those that hold it.
#[derive(Clone, Copy)]
struct Heritage {
    /// To working space.
    transform: DAffine3,
    tag: Tag,
}

pub struct Lowering {
    pub finishes: Finishes,
    pub degenerate: Option<Degenerate>,
    survey: Survey,
    swells_glass: bool,
    /// The objects that instances share, each lowered once in a working space of its own.
    geometries: HashMap<*const Object, (Arc<Geometry>, WorkingSpace)>,
    volumes: HashMap<*const Object, (Arc<Volume>, WorkingSpace)>,
}

impl Lowering {
    pub fn new(scene: &Scene, space: &WorkingSpace, survey: Survey) -> Self {
        Self {
            finishes: Finishes::new(&scene.materials, space.unit),
            degenerate: None,
            survey,
            swells_glass: scene.settings.optics == Optics::Full,
            geometries: HashMap::new(),
            volumes: HashMap::new(),
        }
    }

    pub fn geometry(&mut self, objects: &[Object], space: &WorkingSpace, tag: Tag) -> Geometry {
        let (mut builder, trim) = (Builder::with_capacity(shapes::capacity(objects)), Trim::default());
        for object in objects {
            self.add(&mut builder, object, Heritage { transform: space.working_from_scene(), tag }, &trim);
        }
        builder.finish()
    }

    fn add(&mut self, builder: &mut Builder, object: &Object, mut heritage: Heritage, trim: &Trim) {
        let mut trim = Cow::Borrowed(trim);
        if !trim.has_solid() {
            heritage.transform = self.swelling(object, heritage) * heritage.transform;
            if let Shape::Solid(..) = object.shape {
                trim.to_mut().keep_boundary(self.volume(object, heritage));
            }
        }
        let (transform, tags) = self.enter(object, heritage);
        for clip in &object.clips {
            let volume = self.volume(&clip.solid, Heritage { transform, tag: INHERIT });
            trim.to_mut().clip(if clip.keeps_inside { volume } else { volume.complement() });
        }
        let skipped = match &object.shape {
            Shape::Group(members) | Shape::Solid(_, members) => {
                for (item, member) in members.iter().enumerate() {
                    self.add(builder, member, Heritage { transform, tag: tags.of(item) }, &trim);
                }
                return;
            }
            Shape::Instances(instances) if is_worth_copying(instances) => {
                for (item, &placement) in instances.placements.iter().enumerate() {
                    self.add(
                        builder,
                        &instances.object,
                        Heritage { transform: transform * placement, tag: tags.of(item) },
                        &trim,
                    );
                }
                return;
            }
            Shape::Instances(instances) => {
                let (geometry, space) = self.shared_geometry(&instances.object);
                let scene_from_shared = space.scene_from_working();
                let place = |item| {
                    Placement::new(&geometry, transform * instances.placements[item] * scene_from_shared)
                };
                // Copies of nothing are no news: either their shapes were reported, or a cut left none.
                let count = if geometry.bounds().is_empty() { 0 } else { instances.placements.len() };
                builder.trimmed(&trim, |builder| {
                    builder.add_instances(&geometry, count, |item| (place(item), tags.of(item)))
                })
            }
            shape => builder.trimmed(&trim, |builder| shapes::add_surfaces(builder, shape, transform, &tags)),
        };
        self.note(skipped, &object.source);
    }

    fn volume(&mut self, object: &Object, heritage: Heritage) -> Volume {
        let (transform, tags) = self.enter(object, heritage);
        let part = |(item, member)| self.volume(member, Heritage { transform, tag: tags.of(item) });
        let mut parts: Vec<_> = object.shape.members().iter().enumerate().map(part).collect();
        match &object.shape {
            Shape::Solid(Operation::Intersection, _) => Volume::intersection(parts),
            Shape::Solid(Operation::Difference, _) if !parts.is_empty() => {
                let cutters = Volume::union(parts.split_off(1));
                parts.push(cutters.complement());
                Volume::intersection(parts)
            }
            Shape::Group(_) | Shape::Solid(..) => Volume::union(parts),
            Shape::Instances(instances) if is_worth_copying(instances) => {
                let copy = |(item, &placement)| {
                    self.volume(
                        &instances.object,
                        Heritage { transform: transform * placement, tag: tags.of(item) },
                    )
                };
                Volume::union(instances.placements.iter().enumerate().map(copy).collect())
            }
            Shape::Instances(instances) => {
                let (volume, space) = self.shared_volume(&instances.object);
                let copy = |placement: &DAffine3| {
                    Volume::placed(&volume, transform * *placement * space.scene_from_working())
                };
                Volume::union(instances.placements.iter().map(copy).collect())
            }
            shape => shapes::volume(shape, transform, &tags),
        }
    }

    /// An object's transform to working space, and its items' tags.
    fn enter<'a>(&mut self, object: &'a Object, heritage: Heritage) -> (DAffine3, Tags<'a>) {
        let transform = heritage.transform * object.transform;
        let tag = match (&object.shape, &object.material) {
            (Shape::Solid(Operation::Difference | Operation::Intersection, _), PerItem::Unset) => {
                self.leading_tag(object, heritage)
            }
            _ => heritage.tag,
        };
        (transform, self.finishes.tags(&object.material, transform, tag))
    }

    /// The tag of an object's first item, looking into groups, solids and instances.
    fn leading_tag(&mut self, object: &Object, heritage: Heritage) -> Tag {
        let transform = heritage.transform * object.transform;
        let first = object.material.get(0).map_or(PerItem::Unset, PerItem::All);
        let heritage = Heritage { transform, tag: self.finishes.tags(&first, transform, heritage.tag).of(0) };
        let inner = match &object.shape {
            Shape::Instances(instances) => Some(&*instances.object),
            shape => shape.members().first(),
        };
        inner.map_or(heritage.tag, |inner| self.leading_tag(inner, heritage))
    }

    /// Enlarges a glass solid by a few roundings. Flush with a floor, it would otherwise let rays out
    /// underneath; sunk into the floor, it shows it.
    fn swelling(&mut self, object: &Object, heritage: Heritage) -> DAffine3 {
        let is_one_thing = match &object.shape {
            Shape::Group(_) => false,
            Shape::Solid(..) | Shape::Mesh(_) => true,
            shape => shape.item_count() == 1,
        };
        let is_glass = self.swells_glass && is_one_thing && {
            let tag = self.leading_tag(object, heritage);
            self.finishes.is_clear(tag) && object.shape.why_not_solid().is_none()
        };
        let bounds = if is_glass {
            self.survey.bounds(object).transformed(&heritage.transform)
        } else {
            Bounds::EMPTY
        };
        if bounds.is_empty() {
            return DAffine3::IDENTITY;
        }
        let margin = 2e-5 * (1.0 + bounds.min.abs().max(bounds.max.abs()).max_element());
        let scale =
            DAffine3::from_scale(DVec3::splat(1.0 + (margin / bounds.reach().min_element()).min(3e-4)));
        DAffine3::from_translation(bounds.center()) * scale * DAffine3::from_translation(-bounds.center())
    }

    fn shared_geometry(&mut self, object: &Arc<Object>) -> (Arc<Geometry>, WorkingSpace) {
        if !self.geometries.contains_key(&Arc::as_ptr(object)) {
            let space = WorkingSpace::for_bounds(self.survey.bounds(object));
            let geometry = self.geometry(std::slice::from_ref(object), &space, INHERIT);
            self.geometries.insert(Arc::as_ptr(object), (Arc::new(geometry), space));
        }
        self.geometries[&Arc::as_ptr(object)].clone()
    }

    fn shared_volume(&mut self, object: &Arc<Object>) -> (Arc<Volume>, WorkingSpace) {
        if !self.volumes.contains_key(&Arc::as_ptr(object)) {
            let space = WorkingSpace::for_bounds(self.survey.bounds(object));
            let volume =
                self.volume(object, Heritage { transform: space.working_from_scene(), tag: INHERIT });
            self.volumes.insert(Arc::as_ptr(object), (Arc::new(volume), space));
        }
        self.volumes[&Arc::as_ptr(object)].clone()
    }

    fn note(&mut self, skipped: Skipped, source: &Source) {
        let Some(item) = skipped.first else { return };
        let degenerate = self.degenerate.get_or_insert(Degenerate { count: 0, first: None });
        degenerate.count += skipped.count;
        let place = source.file.clone().zip(source.line.get(item));
        degenerate.first = degenerate.first.take().into_iter().chain(place).min();
    }
}

/// Whether some instances come to so few shapes that plain copies, which are quicker to trace, are better.
fn is_worth_copying(instances: &Instances) -> bool {
    /// What is left of `room` after an object.
    fn spend(object: &Object, room: usize) -> Option<usize> {
        let room = room.checked_sub(object.shape.item_count().max(1))?;
        let room = object
            .clips
            .iter()
            .map(|clip| &clip.solid)
            .chain(object.shape.members())
            .try_fold(room, |room, it| spend(it, room))?;
        if let Shape::Instances(inner) = &object.shape { spend_on_copies(inner, room) } else { Some(room) }
    }

    fn spend_on_copies(instances: &Instances, room: usize) -> Option<usize> {
        instances.placements.iter().try_fold(room, |room, _| spend(&instances.object, room))
    }

    spend_on_copies(instances, FEW_SHAPES).is_some()
}
