//! Flattens the scene graph into the kernel's primitives and CSG nodes. Transforms are applied here, in `f64`, except those of
//! instances that are too large to copy.

use std::borrow::Cow;
use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use glam::{DAffine3, DVec3};
use raykiln_kernel::{Builder, CUTTER, CsgFilter, CsgNode, Geometry, INHERIT, Placement, Skipped, Tag};
use raykiln_scene::{
    Instances, MaterialId, Object, Operation, PerItem, Scene, Shape, Similarity, Source, Sphere, Survey,
};

use super::binding::{Binder, TextureCache};
use super::instancing::{NESTED_COPIES, address, is_worth_copying, room_after_copies};
use super::{Cluster, Degenerate, Origin, WorkingSpace, clusters, shapes, thin};
use crate::material::{MaterialTable, Tags};
use crate::texture::ColorTexture;

/// What an object inherits from its ancestors.
#[derive(Clone, Copy)]
struct Inherited {
    /// From the parent's coordinates to working space.
    transform: DAffine3,
    tag: Tag,
}

/// What is built once and reused by later passes over the same materials and shared objects, which are identified
/// by their addresses.
#[derive(Clone)]
pub struct Cache {
    pub materials: MaterialTable,
    survey: Survey,
    /// The shared objects that are built in place, since they have only one instance.
    pub used_once: HashSet<usize>,
    textures: TextureCache,
    /// The geometry of each shared object, by its address and by whether it inherits a medium.
    geometries: HashMap<(usize, bool), Shared>,
    csg_nodes: HashMap<usize, (Arc<CsgNode>, WorkingSpace)>,
}

/// A shared object's geometry in a working space of its own, and one cluster for all its shapes.
type Shared = (Arc<Geometry>, WorkingSpace, Option<Cluster>);

impl Cache {
    pub fn new(scene: &Scene, space: &WorkingSpace, survey: Survey) -> Self {
        Self {
            materials: MaterialTable::new(scene, space.unit),
            survey,
            used_once: HashSet::new(),
            textures: TextureCache::default(),
            geometries: HashMap::new(),
            csg_nodes: HashMap::new(),
        }
    }
}

pub struct Lowering<'a> {
    scene: &'a Scene,
    cache: &'a mut Cache,
    /// The object behind each label.
    pub origins: Vec<Origin>,
    pub clusters: Vec<Cluster>,
    pub degenerate: Option<Degenerate>,
    /// Whether an instance gives the current shared object a material with an interior, so that its meshes must be oriented.
    inherits_medium: bool,
    /// Whether the current objects are those of an instance that is built in place, and so share its label.
    is_in_place: bool,
    /// Whether the current objects are part of a shared geometry, and how many more shapes may be copied into those.
    is_shared: bool,
    room_for_copies: usize,
}

impl<'s> Lowering<'s> {
    pub fn new(scene: &'s Scene, cache: &'s mut Cache) -> Self {
        Self {
            scene,
            cache,
            origins: Vec::new(),
            clusters: Vec::new(),
            degenerate: None,
            inherits_medium: false,
            is_in_place: false,
            is_shared: false,
            room_for_copies: NESTED_COPIES,
        }
    }

    /// Adds all of the scene's objects to a new builder.
    pub fn gather_all(&mut self, space: &WorkingSpace) -> Builder {
        self.gather(&self.scene.objects, space, self.cache.materials.default_tag)
    }

    fn gather(&mut self, objects: &[Object], space: &WorkingSpace, tag: Tag) -> Builder {
        let (mut builder, filter) =
            (Builder::with_capacity(shapes::capacity(objects, &self.cache.used_once)), CsgFilter::default());
        for object in objects {
            self.add(&mut builder, object, Inherited { transform: space.working_from_scene(), tag }, &filter);
        }
        builder
    }

    /// The environment maps, which are looked up on the unit sphere.
    pub fn environment(&mut self) -> Vec<ColorTexture> {
        let object = &Object::new(Sphere { center: DVec3::ZERO, radius: 1.0 });
        let Cache { materials, survey, textures: cache, .. } = self.cache;
        let mut binder = Binder { scene: self.scene, object, survey, materials, cache };
        self.scene
            .world
            .dome
            .iter()
            .map(|texture| binder.color_texture(texture, DAffine3::IDENTITY))
            .collect()
    }

    /// The union of some solids.
    pub fn inside(&mut self, objects: &[Object], space: &WorkingSpace) -> CsgNode {
        let parent = Inherited { transform: space.working_from_scene(), tag: INHERIT };
        CsgNode::union(objects.iter().map(|object| self.csg_node(object, parent)).collect())
    }

    fn add(&mut self, builder: &mut Builder, object: &Object, parent: Inherited, filter: &CsgFilter) {
        let mut filter = Cow::Borrowed(filter);
        if matches!(object.shape, Shape::Solid(..)) && !filter.has_solid() {
            filter.to_mut().keep_boundary(self.csg_node(object, parent));
        }
        let (transform, tags) = self.enter(object, parent);
        for clip in &object.clips {
            let node = self.csg_node(&clip.solid, Inherited { transform, tag: INHERIT });
            filter.to_mut().clip(if clip.keeps_inside { node } else { node.complement() });
        }
        let skipped = match &object.shape {
            Shape::Group(members) | Shape::Solid(_, members) => {
                for (item, member) in members.iter().enumerate() {
                    let parent = self.pass_to_member(object, item, transform, &tags);
                    self.add(builder, member, parent, &filter);
                }
                return;
            }
            Shape::Instances(instances)
                if is_worth_copying(instances)
                    || (filter.keeps_all()
                        && instances.placements.len() > 1
                        && self.takes_room(instances)) =>
            {
                for (item, &placement) in instances.placements.iter().enumerate() {
                    self.add(
                        builder,
                        &instances.object,
                        Inherited { transform: transform * placement, tag: tags.of(item) },
                        &filter,
                    );
                }
                return;
            }
            Shape::Instances(Instances { object: shared, placements })
                if self.cache.used_once.contains(&address(shared)) && filter.keeps_all()
 // Stretched spheres and cones would each need a transform of their own.
 && Similarity::new(transform * placements[0]).is_some() =>
            {
                self.label(builder, object);
                let outer = std::mem::replace(&mut self.is_in_place, true);
                self.add(
                    builder,
                    shared,
                    Inherited { transform: transform * placements[0], tag: tags.of(0) },
                    &filter,
                );
                self.is_in_place = outer;
                return;
            }
            Shape::Instances(instances) => {
                self.label(builder, object);
                builder.filtered(&filter, |builder| self.add_instances(builder, instances, transform, &tags))
            }
            shape => {
                self.label(builder, object);
                self.clusters.extend(clusters::of_shape(shape, &transform));
                let repaired = if filter.has_solid() {
                    thin::thickened(shape, &transform)
                } else {
                    self.oriented(shape, &tags)
                };
                let shape = repaired.as_ref().unwrap_or(shape);
                if let Shape::Mesh(mesh) = shape
                    && mesh.is_painted()
                {
                    let meshes = &mut self.cache.materials.meshes;
                    builder.mesh = meshes.len() as u32;
                    meshes.push(shapes::vertex_attributes(mesh, &transform));
                }
                builder.filtered(&filter, |builder| shapes::add_surfaces(builder, shape, transform, &tags))
            }
        };
        self.report(skipped, &object.source);
    }

    /// Returns true if some instances are nested in a shared geometry, and there is room to copy them there.
    fn takes_room(&mut self, instances: &Instances) -> bool {
        let room = if self.is_shared { room_after_copies(instances, self.room_for_copies) } else { None };
        // Halving the room after a failure bounds the time that is spent on counting.
        self.room_for_copies = room.unwrap_or(self.room_for_copies >> u32::from(self.is_shared));
        room.is_some()
    }

    /// Returns a glass mesh with its closed shells facing outward, or `None` if they already do.
    fn oriented(&self, shape: &Shape, tags: &Tags) -> Option<Shape> {
        let (Shape::Mesh(mesh), materials) = (shape, &self.cache.materials) else { return None };
        if !materials.has_interiors || !self.scene.settings.transport.orients_meshes {
            return None;
        }
        let medium = |triangle| {
            let tag = tags.of(triangle);
            if tag == INHERIT { self.inherits_medium.then_some(INHERIT) } else { materials.medium(tag) }
        };
        let reversed = mesh.inward_triangles(&medium);
        (!reversed.is_empty()).then(|| {
            let mut mesh = mesh.clone();
            reversed.into_iter().for_each(|triangle| mesh.triangles[triangle].swap(1, 2));
            mesh.into()
        })
    }

    fn label(&mut self, builder: &mut Builder, object: &Object) {
        if self.is_in_place {
            return;
        }
        builder.label = self.origins.len() as u32;
        self.origins.push(Origin {
            is_mesh: matches!(object.shape, Shape::Mesh(_)),
            has_one_item: matches!(&object.shape, Shape::Instances(it) if it.placements.len() == 1),
            source: object.source.clone(),
        });
    }

    fn add_instances(
        &mut self,
        builder: &mut Builder,
        instances: &Instances,
        transform: DAffine3,
        tags: &Tags,
    ) -> Skipped {
        let Instances { object, placements } = instances;
        let has_medium = |item| match tags.of(item) {
            INHERIT => self.inherits_medium,
            tag => self.cache.materials.medium(tag).is_some(),
        };
        let inherits_medium = self.cache.materials.has_interiors && (0..placements.len()).any(has_medium);
        let (geometry, space, cluster) = self.shared_geometry(object, inherits_medium);
        let scene_from_shared = space.scene_from_working();
        self.clusters.extend(clusters::of_copies(cluster, &scene_from_shared, placements, &transform));
        // Empty geometry needs no warning: either its shapes were reported, or CSG removed them.
        if geometry.bounds().is_empty() {
            return Skipped::default();
        }
        let place = |item: usize| Placement::new(&geometry, transform * placements[item] * scene_from_shared);
        builder.add_instances(&geometry, placements.len(), |item| (place(item), tags.of(item)))
    }

    fn csg_node(&mut self, object: &Object, parent: Inherited) -> CsgNode {
        let (transform, tags) = self.enter(object, parent);
        let part = |(item, member)| {
            let parent = self.pass_to_member(object, item, transform, &tags);
            self.csg_node(member, parent)
        };
        let mut parts: Vec<_> = object.shape.members().iter().enumerate().map(part).collect();
        match &object.shape {
            Shape::Solid(Operation::Intersection, _) => CsgNode::intersection(parts),
            Shape::Solid(Operation::Difference, _) if !parts.is_empty() => {
                let cutters = CsgNode::union(parts.split_off(1));
                parts.push(cutters.complement());
                CsgNode::intersection(parts)
            }
            Shape::Group(_) | Shape::Solid(..) => CsgNode::union(parts),
            Shape::Instances(instances) if is_worth_copying(instances) => {
                let copy = |(item, &placement)| {
                    self.csg_node(
                        &instances.object,
                        Inherited { transform: transform * placement, tag: tags.of(item) },
                    )
                };
                CsgNode::union(instances.placements.iter().enumerate().map(copy).collect())
            }
            Shape::Instances(instances) => {
                let (node, space) = self.shared_csg_node(&instances.object);
                let copy = |(item, &placement): (usize, &DAffine3)| {
                    CsgNode::placed(&node, transform * placement * space.scene_from_working(), tags.of(item))
                };
                CsgNode::union(instances.placements.iter().enumerate().map(copy).collect())
            }
            shape => shapes::csg_node(
                thin::thickened(shape, &transform).as_ref().unwrap_or(shape),
                transform,
                &tags,
            ),
        }
    }

    /// What one member of an object inherits. In a solid with no material, an operand with none is a cutter.
    fn pass_to_member(
        &mut self,
        object: &Object,
        member: usize,
        transform: DAffine3,
        tags: &Tags,
    ) -> Inherited {
        let is_cutter = match &object.shape {
            Shape::Solid(Operation::Difference, _) => member > 0,
            shape => matches!(shape, Shape::Solid(Operation::Intersection, _)),
        };
        let flag = if is_cutter && object.material == PerItem::Unset { CUTTER } else { 0 };
        let transform = thin::member_transform(&object.shape, member, transform, &mut self.cache.survey);
        Inherited { transform, tag: tags.of(member) | flag }
    }

    /// Returns an object's transform to working space, and the tags of its items.
    fn enter<'a>(&mut self, object: &'a Object, parent: Inherited) -> (DAffine3, Tags<'a>) {
        let transform = parent.transform * object.transform;
        let tag = match (&object.shape, &object.material) {
            (Shape::Solid(Operation::Difference | Operation::Intersection, _), PerItem::Unset) => {
                self.leading_tag(object, parent)
            }
            _ => parent.tag,
        };
        (transform, self.tags(&object.material, object, transform, tag))
    }

    fn tags<'a>(
        &mut self,
        ids: &'a PerItem<MaterialId>,
        object: &Object,
        transform: DAffine3,
        inherited: Tag,
    ) -> Tags<'a> {
        let Cache { materials, survey, textures: cache, .. } = self.cache;
        materials.tags(ids, object.colors.as_ref(), inherited, |materials, id| {
            Binder { scene: self.scene, object, survey, materials, cache }.bind(id, transform)
        })
    }

    /// The tag of an object's first item, looking into groups, solids and instances.
    fn leading_tag(&mut self, object: &Object, parent: Inherited) -> Tag {
        let transform = parent.transform * object.transform;
        let first = object.material.get(0).map_or(PerItem::Unset, PerItem::All);
        let parent = Inherited { transform, tag: self.tags(&first, object, transform, parent.tag).of(0) };
        let inner = match &object.shape {
            Shape::Instances(instances) => Some(&*instances.object),
            shape => shape.members().first(),
        };
        inner.map_or(parent.tag, |inner| self.leading_tag(inner, parent))
    }

    fn shared_geometry(&mut self, object: &Arc<Object>, inherits_medium: bool) -> Shared {
        let key = (address(object), inherits_medium);
        if !self.cache.geometries.contains_key(&key) {
            let (space, labels) =
                (WorkingSpace::for_bounds(self.cache.survey.bounds(object)), self.origins.len());
            let first_cluster = self.clusters.len();
            let outer = std::mem::replace(&mut self.inherits_medium, inherits_medium);
            let was_shared = std::mem::replace(&mut self.is_shared, true);
            let geometry = self.gather(std::slice::from_ref(object), &space, INHERIT).finish();
            self.is_shared = was_shared;
            self.inherits_medium = outer;
            // Only the outermost objects are numbered.
            self.origins.truncate(labels);
            let cluster = self.clusters.drain(first_cluster..).reduce(Cluster::union);
            self.cache.geometries.insert(key, (Arc::new(geometry), space, cluster));
        }
        self.cache.geometries[&key].clone()
    }

    fn shared_csg_node(&mut self, object: &Arc<Object>) -> (Arc<CsgNode>, WorkingSpace) {
        if !self.cache.csg_nodes.contains_key(&address(object)) {
            let space = WorkingSpace::for_bounds(self.cache.survey.bounds(object));
            let node =
                self.csg_node(object, Inherited { transform: space.working_from_scene(), tag: INHERIT });
            self.cache.csg_nodes.insert(address(object), (Arc::new(node), space));
        }
        self.cache.csg_nodes[&address(object)].clone()
    }

    fn report(&mut self, skipped: Skipped, source: &Source) {
        let Some(item) = skipped.first else { return };
        let degenerate = self.degenerate.get_or_insert(Degenerate { count: 0, first: None });
        degenerate.count += skipped.count;
        let place = source.file.clone().zip(source.line.get(item));
        degenerate.first = degenerate.first.take().into_iter().chain(place).min();
    }
}
