//! Lists the primitives that have certain tags, in world space, so that a renderer can sample them as lights.

use std::collections::{BTreeMap, HashMap};
use std::rc::Rc;

use glam::{DAffine3, DVec3};
use raykiln_scene::{Similarity, Sphere};

use crate::id::{FILTERED, INSTANCE, PRECISE, kind_and_index, members};
use crate::primitive::Storage;
use crate::{Bounds, Geometry, INHERIT, SmoothTriangle, Tag, Triangle, VERTEX_ATTRIBUTES};

/// Identifies a primitive, and the instances through which it is reached. See [`Hits::key`](crate::Hits::key).
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct PrimitiveKey {
    pub(crate) instance: u32,
    pub(crate) primitive: u32,
}

/// One copy of a primitive.
#[derive(Clone, Copy, Debug)]
pub struct Selected {
    /// The key of the hits on it.
    pub key: PrimitiveKey,
    /// Its tag.
    pub tag: Tag,
    /// Its shape in world space.
    pub outline: Outline,
    /// Whether a CSG filter may remove parts of it.
    pub is_filtered: bool,
    /// The instances that lead to it, and the call to the builder that added it. A mesh's triangles share these.
    pub batch: [u32; 2],
}

/// The shape of a [`Selected`] primitive.
#[derive(Clone, Copy, Debug)]
pub enum Outline {
    /// A sphere.
    Sphere(Sphere),
    /// A triangle, whose vertices are counterclockwise when seen from the outward side.
    Triangle([DVec3; 3]),
    /// Any other shape, by its bounding box.
    Other(Bounds),
}

impl Outline {
    fn transformed(self, transform: &DAffine3) -> Self {
        match self {
            Self::Sphere(sphere) => match Similarity::new(*transform) {
                Some(similarity) => Self::Sphere(similarity.sphere(&sphere)),
                None => Self::Other(
                    Bounds::around(sphere.center, DVec3::splat(sphere.radius)).transformed(transform),
                ),
            },
            Self::Triangle(vertices) => {
                let [a, b, c] = vertices.map(|vertex| transform.transform_point3(vertex));
                Self::Triangle(if transform.matrix3.determinant() < 0.0 { [a, c, b] } else { [a, b, c] })
            }
            Self::Other(bounds) => Self::Other(bounds.transformed(transform)),
        }
    }
}

impl Geometry {
    /// Returns up to `limit` of the primitives in the BVH whose tag `is_wanted`, in an order that depends only on the geometry.
    pub fn select(&self, is_wanted: &dyn Fn(Tag) -> bool, limit: usize) -> Vec<Selected> {
        Selection { is_wanted, limit, shared: HashMap::new() }.collect(self, false)
    }
}

struct Selection<'a> {
    is_wanted: &'a dyn Fn(Tag) -> bool,
    limit: usize,
    /// The result for each instanced geometry, by its address and by whether the tag that it inherits is wanted.
    shared: HashMap<(usize, bool), Rc<[Selected]>>,
}

impl Selection<'_> {
    fn collect(&mut self, geometry: &Geometry, is_inherited_wanted: bool) -> Vec<Selected> {
        let (primitives, is_wanted) = (&geometry.primitives, self.is_wanted);
        let is_wanted =
            |tag: Tag| if tag & INHERIT == INHERIT { is_inherited_wanted } else { is_wanted(tag) };
        // A pre-split primitive has several leaves.
        let mut wanted = BTreeMap::new();
        for (leaf, bounds) in geometry.bvh.leaves() {
            for member in members(leaf) {
                let id = primitives.unfiltered(member);
                let tag = match kind_and_index(id) {
                    (INSTANCE, index) => primitives.instances[index].tag,
                    (PRECISE, index) => primitives.precise[index].tag,
                    _ => primitives.tag(id),
                };
                if kind_and_index(id).0 == INSTANCE || is_wanted(tag) {
                    let is_filtered = kind_and_index(member).0 == FILTERED;
                    let entry = wanted.entry(id).or_insert((tag, is_filtered, bounds));
                    entry.2 = entry.2.union(bounds);
                }
            }
        }
        let mut selected = Vec::new();
        for (id, (tag, is_filtered, bounds)) in wanted {
            let room = self.limit - selected.len();
            let triangle =
                |it: &Triangle<f32>| Outline::Triangle(it.vertices().map(|vertex| vertex.as_dvec3()));
            let outline = match kind_and_index(id) {
                _ if room == 0 => break,
                (INSTANCE, index) => {
                    let copies = self.instance(geometry, index, is_wanted(tag), room);
                    selected.extend(
                        copies
                            .into_iter()
                            .map(|it| Selected { is_filtered: it.is_filtered | is_filtered, ..it }),
                    );
                    continue;
                }
                (crate::Sphere::KIND, index) => Outline::Sphere(primitives.spheres[index].shape.widen()),
                (Triangle::KIND, index) => triangle(&primitives.triangles[index].shape),
                (SmoothTriangle::KIND, index) => triangle(&primitives.smooth_triangles[index].shape.flat),
                _ => Outline::Other(bounds),
            };
            let (key, batch) =
                (PrimitiveKey { instance: 0, primitive: id }, [0, primitives.run_and_item(id).0.first_id]);
            selected.push(Selected { key, tag, outline, is_filtered, batch });
        }
        selected
    }

    /// Up to `room` of the wanted primitives in one instance, in the space of its `parent`.
    fn instance(
        &mut self,
        parent: &Geometry,
        index: usize,
        is_tag_wanted: bool,
        room: usize,
    ) -> Vec<Selected> {
        let instance = &parent.primitives.instances[index];
        let geometry = &*instance.shape.geometry;
        let entry = (std::ptr::from_ref(geometry).addr(), is_tag_wanted);
        if !self.shared.contains_key(&entry) {
            let inner = self.collect(geometry, is_tag_wanted).into();
            self.shared.insert(entry, inner);
        }
        let (transform, bits) =
            (instance.shape.space.parent_from_object(), parent.primitives.instance_bits());
        // A path of instances that does not fit in a hit has no key.
        let inner =
            self.shared[&entry].iter().take(room).filter(|it| it.key.instance.leading_zeros() >= bits);
        inner
            .map(|it| {
                let path = it.key.instance << bits | (index as u32 + 1);
                Selected {
                    key: PrimitiveKey { instance: path, ..it.key },
                    tag: if it.tag & INHERIT == INHERIT {
                        it.tag & VERTEX_ATTRIBUTES | instance.tag
                    } else {
                        it.tag
                    },
                    outline: it.outline.transformed(&transform),
                    batch: [path, it.batch[1]],
                    ..*it
                }
            })
            .collect()
    }
}
