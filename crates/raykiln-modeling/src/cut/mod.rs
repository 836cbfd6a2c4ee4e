//! Cutaways with solid caps.
//!
//! Only what the cutter's boundary crosses becomes CSG. Items that lie wholly on the removed side are dropped, and those
//! on the other side stay ordinary shapes, so a cut scene renders about as fast as a whole one, and has tight bounds.

mod inspect;
mod region;

use std::sync::Arc;

use glam::{DAffine3, DVec3};
use raykiln_scene::{
    Bounds, Clip, Cone, Instances, Material, MaterialId, Object, Operation, PerItem, Shape, Source, Surface,
};

use self::inspect::Inspector;
use self::region::{Region, Side};

/// A bounding box is added to a cut solid if the cut shortens the solid by more than this fraction of its size.
const NOTABLE_SHRINKAGE: f64 = 0.1;

/// The most shapes that are copied out of instances that are only partly solid, to cap their solid parts.
const COPIED_SHAPES: usize = 10_000_000;

/// Each copied object counts as at least this many shapes, which bounds the work on deeply nested instances.
const OBJECT_COST: usize = 100;

/// Cuts an object with a solid that is given in the object's own coordinates. Solids get caps, which have the cutter's
/// material if it has one, and otherwise that of the part that they cut. Open surfaces are clipped.
///
/// `materials` is the scene's list, which may gain materials for the caps. Where parts overlap, the smaller one's cap shows.
pub fn cut(
    object: Object,
    Clip { mut solid, mut keeps_inside }: Clip,
    materials: &mut Vec<Material>,
) -> Object {
    // The bounds of a difference follow its items, whereas an intersection has only one box.
    if let (Shape::Plane(plane), true) = (&mut solid.shape, keeps_inside) {
        plane.normal = -plane.normal;
        keeps_inside = false;
    }
    let mut inspector = Inspector::default();
    let region = Region::of(&solid, DAffine3::IDENTITY, &mut inspector);
    let kept = if keeps_inside { region } else { !region };
    let mut cutter = Cutter {
        solid: Arc::new(solid),
        keeps_inside,
        kept,
        inspector,
        materials,
        room: COPIED_SHAPES,
        copies_materials: false,
    };

    let Object { shape, material, colors, clips, transform, source } = object;
    // The material of a shape that may be split stays outermost, so that all the parts share its texture's projection.
    let (outer, inner) = match material {
        PerItem::All(_) if colors.is_none() && !matches!(shape, Shape::Mesh(_)) => (material, PerItem::Unset),
        _ => (PerItem::Unset, material),
    };
    let whole = Object { material: inner, colors, source: source.clone(), ..Object::new(shape) };
    Object {
        shape: Shape::Group(cutter.parts(whole, DAffine3::IDENTITY)),
        material: outer,
        colors: None,
        clips,
        transform,
        source,
    }
}

struct Cutter<'a> {
    solid: Arc<Object>,
    keeps_inside: bool,
    kept: Region,
    inspector: Inspector,
    materials: &'a mut Vec<Material>,
    /// What is left of [`COPIED_SHAPES`].
    room: usize,
    /// Whether each cap gets its own copy of its material.
    copies_materials: bool,
}

impl Cutter<'_> {
    /// Returns what remains of an object. `outer` leads from its parent's coordinates to the cutter's.
    fn parts(&mut self, object: Object, outer: DAffine3) -> Vec<Object> {
        let transform = outer * object.transform;
        // An object that is scaled to nothing is invisible.
        if !transform.inverse().is_finite() {
            return vec![object];
        }
        if let Shape::Group(members) = object.shape {
            let mut members = Vec::from_iter(members.into_iter().enumerate());
            // Where caps coincide, the earlier material shows. Nested parts thus need new materials, from the inside out.
            self.copies_materials |= members.len() > 1;
            let mut size = |member| self.inspector.bounds(member).map_or(f64::MAX, |it| it.reach().length());
            let sizes = Vec::from_iter(members.iter().map(|(_, member)| size(member)));
            members.sort_by(|a, b| sizes[a.0].total_cmp(&sizes[b.0]));
            let mut parts = Vec::new();
            for (index, mut member) in members {
                if let (PerItem::Each(ids), PerItem::Unset) = (&object.material, &member.material) {
                    member.material = ids.get(index).copied().map_or(PerItem::Unset, PerItem::All);
                }
                parts.append(&mut self.parts(member, transform));
            }
            let material =
                if let PerItem::Each(_) = object.material { PerItem::Unset } else { object.material };
            return vec![Object { shape: Shape::Group(parts), material, ..object }];
        }
        let sides = self.item_sides(&object, &transform);
        let [inside, crossing] = match sides {
            Some(sides) => [Side::Inside, Side::Crossing].map(|side| selection(&object, &sides, side)),
            None => match self.side(&object, &outer) {
                Side::Inside => [Some(object), None],
                Side::Crossing => [None, Some(object)],
                Side::Outside => [None, None],
            },
        };
        inside.into_iter().chain(crossing.into_iter().flat_map(|part| self.crossed(part, outer))).collect()
    }

    fn side(&mut self, object: &Object, outer: &DAffine3) -> Side {
        let bounds = self.inspector.bounds(object).filter(|bounds| !bounds.is_empty());
        bounds.map_or(Side::Crossing, |bounds| self.kept.side(bounds.transformed(outer)))
    }

    /// Classifies each item of a shape whose items are separate solids.
    fn item_sides(&mut self, object: &Object, transform: &DAffine3) -> Option<Vec<Side>> {
        let side = |bounds: Bounds| self.kept.side(bounds.transformed(transform));
        let ball = |center: DVec3, radius: f64| Bounds::around(center, DVec3::splat(radius));
        let around = |Cone { ends, radii }: &Cone| ball(ends[0], radii[0]).union(ball(ends[1], radii[1]));
        Some(match &object.shape {
            Shape::Spheres(spheres) => spheres.iter().map(|it| side(ball(it.center, it.radius))).collect(),
            Shape::Cones { cones, .. } => cones.iter().map(|cone| side(around(cone))).collect(),
            Shape::Instances(Instances { object, placements }) => {
                let shared = self.inspector.bounds(object).filter(|bounds| !bounds.is_empty())?;
                placements.iter().map(|placement| side(shared.transformed(placement))).collect()
            }
            _ => return None,
        })
    }

    /// Cuts an object that the cutter's boundary may cross.
    fn crossed(&mut self, mut object: Object, outer: DAffine3) -> Vec<Object> {
        let is_solid = self.inspector.is_solid(&object);
        if !is_solid && let Some(copy) = self.copied(&object) {
            return self.parts(Object { shape: Shape::Group(vec![copy]), ..object }, outer);
        }
        let cutter =
            Object::new(Instances { object: Arc::clone(&self.solid), placements: vec![outer.inverse()] });
        let confinement = self.confinement(&object, &outer);
        let source = object.source.clone();
        // The object's own clips must apply to its caps too.
        let placed = |clip: Clip| Clip { solid: clip.solid.transformed(object.transform), ..clip };
        let mut clips =
            Vec::from_iter(std::mem::take(&mut object.clips).into_iter().map(placed).chain(confinement));
        let shape = if is_solid {
            let operation = if self.keeps_inside { Operation::Intersection } else { Operation::Difference };
            let material = self.cap_material(&object).map_or(PerItem::Unset, PerItem::All);
            Shape::Solid(operation, vec![object, Object { material, ..cutter }])
        } else {
            clips.push(Clip { solid: cutter, keeps_inside: self.keeps_inside });
            Shape::Group(vec![object])
        };
        vec![Object { clips, source, ..Object::new(shape) }]
    }

    /// A new material for an object's cap, if it needs one. Vertex colors do not reach a cap, so it gets their mean.
    fn cap_material(&mut self, object: &Object) -> Option<MaterialId> {
        let (PerItem::All(id), None) = (&object.material, &object.colors) else { return None };
        let colors: &[_] = if let Shape::Mesh(mesh) = &object.shape { &mesh.colors } else { &[] };
        let has_parts = matches!(object.shape, Shape::Solid(..) | Shape::Instances(_));
        if colors.is_empty() && (has_parts || !self.copies_materials) {
            return None;
        }
        let mut material = self.materials.get(id.0 as usize)?.clone();
        let color = match &mut material.surface {
            Surface::Phong(top) | Surface::Layered { top, .. } => &mut top.color,
            Surface::Principled(principled) => &mut principled.color,
            Surface::Mix(_) => return None,
        };
        if let Some(sum) = colors.iter().map(|color| color.as_dvec3()).reduce(|a, b| a + b) {
            *color *= (sum / colors.len() as f64).as_vec3();
        }
        self.materials.push(material);
        Some(MaterialId(self.materials.len() as u32 - 1))
    }

    /// A copy of the object behind a single instance, such as a model, if there is room for it.
    fn copied(&mut self, object: &Object) -> Option<Object> {
        fn cost(object: &Object) -> usize {
            object.shape.item_count().max(OBJECT_COST)
                + object.shape.members().iter().map(cost).sum::<usize>()
        }
        let Shape::Instances(Instances { object, placements }) = &object.shape else { return None };
        let &[placement] = &placements[..] else { return None };
        let left = self.room.checked_sub(cost(object));
        self.room = left.unwrap_or(0);
        left.map(|_| Object::clone(object).transformed(placement))
    }

    /// A clip that removes nothing, but tells automatic framing how much of an object remains.
    fn confinement(&mut self, object: &Object, outer: &DAffine3) -> Option<Clip> {
        let whole = self.inspector.bounds(object).filter(|bounds| !bounds.is_empty())?;
        let remaining = self.kept.tightened(whole, outer);
        let size = whole.reach().max_element();
        let is_notable = (whole.reach() - remaining.reach()).max_element() > NOTABLE_SHRINKAGE * size;
        let solid = Object::new(Shape::Box(remaining.grown(1e-4 * size)));
        is_notable.then_some(Clip { solid, keeps_inside: true })
    }
}

/// The items of an object that are on one side, if there are any.
fn selection(object: &Object, sides: &[Side], side: Side) -> Option<Object> {
    fn select<T: Copy>(items: &[T], chosen: &[usize]) -> Vec<T> {
        chosen.iter().filter_map(|&index| items.get(index).copied()).collect()
    }
    fn select_each<T: Copy>(values: &PerItem<T>, chosen: &[usize]) -> PerItem<T> {
        if let PerItem::Each(values) = values {
            PerItem::Each(select(values, chosen))
        } else {
            values.clone()
        }
    }
    let mut chosen = Vec::from_iter((0..sides.len()).filter(|&index| sides[index] == side));
    // A cap takes the color of the first item that contains it.
    match (&object.shape, side) {
        (Shape::Spheres(it), Side::Crossing) => {
            chosen.sort_by(|&a, &b| it[a].radius.total_cmp(&it[b].radius))
        }
        (Shape::Cones { cones: it, .. }, Side::Crossing) => {
            chosen.sort_by(|&a, &b| it[a].radii[0].total_cmp(&it[b].radii[0]))
        }
        _ => {}
    }
    let shape = match &object.shape {
        Shape::Spheres(spheres) => Shape::Spheres(select(spheres, &chosen)),
        Shape::Cones { cones, capped } => Shape::Cones { cones: select(cones, &chosen), capped: *capped },
        Shape::Instances(Instances { object, placements }) => {
            Instances { object: Arc::clone(object), placements: select(placements, &chosen) }.into()
        }
        _ => return None,
    };
    (shape.item_count() > 0).then(|| Object {
        shape,
        material: select_each(&object.material, &chosen),
        colors: object.colors.as_ref().map(|colors| select(colors, &chosen).into()),
        clips: object.clips.clone(),
        transform: object.transform,
        source: Source { file: object.source.file.clone(), line: select_each(&object.source.line, &chosen) },
    })
}
