//! Materials as the tracer uses them.

use std::collections::HashMap;

use glam::{Affine3A, DAffine3, DVec3, Vec3};
use raykiln_kernel::Tag;
use raykiln_scene::{Material, MaterialId, PerItem};

/// A material, with its lengths in working space.
#[derive(Clone, Debug)]
pub struct Finish {
    pub material: Material,
    /// The binary logarithm of the light that is left after one unit inside.
    pub fading: Vec3,
    /// From a hit's tagged point to coordinates in which the checker's cubes are one unit.
    pub pattern: Option<Box<Affine3A>>,
}

/// A scene's finishes. The first are its materials in order, and then the default.
pub struct Finishes {
    pub all: Vec<Finish>,
    /// Whether any that is in use lets light through.
    pub has_glass: bool,
    /// Whether any that is in use sends rays astray.
    pub has_blur: bool,
    default_tag: Tag,
}

impl Finishes {
    /// `unit` is the scene's length of one working unit.
    pub fn new(materials: &[Material], unit: f64) -> Self {
        let finish = |material: Material| {
            let per_distance = material.tint.max(Vec3::splat(1e-9)).map(f32::log2).as_dvec3();
            let fading =
                (per_distance * (unit / material.tint_distance)).clamp(DVec3::splat(-1e18), DVec3::ZERO);
            Finish { material, fading: fading.as_vec3(), pattern: None }
        };
        let all = materials.iter().copied().chain([Material::default()]).map(finish).collect();
        Self { all, has_glass: false, has_blur: false, default_tag: materials.len() as Tag }
    }

    pub fn default_tag(&self) -> Tag {
        self.default_tag
    }

    pub fn is_clear(&self, tag: Tag) -> bool {
        self.all.get(tag as usize).is_some_and(|finish| finish.material.is_clear())
    }

    /// The tag of each item of an object. A checker follows its object, so each use gets its own finish.
    pub fn tags<'a>(
        &mut self,
        ids: &'a PerItem<MaterialId>,
        working_from_object: DAffine3,
        inherited: Tag,
    ) -> Tags<'a> {
        let mut placed = HashMap::new();
        for &id in ids.values() {
            let material = &self.all[id.0 as usize].material;
            self.has_glass |= material.is_clear();
            self.has_blur |= material.fuzz != 0.0 || material.frost != 0.0;
            let Some(checker) = material.checker else { continue };
            placed.entry(id).or_insert_with(|| {
                let pattern =
                    (working_from_object * DAffine3::from_scale(DVec3::splat(checker.size))).inverse();
                self.all.push(Finish {
                    pattern: Some(Box::new(pattern.as_affine3a())),
                    ..self.all[id.0 as usize].clone()
                });
                self.all.len() as Tag - 1
            });
        }
        Tags { ids, placed, inherited }
    }
}

/// The tags of one object's items.
pub struct Tags<'a> {
    ids: &'a PerItem<MaterialId>,
    placed: HashMap<MaterialId, Tag>,
    inherited: Tag,
}

impl Tags<'_> {
    #[inline]
    pub fn of(&self, item: usize) -> Tag {
        self.ids.get(item).map_or(self.inherited, |id| self.placed.get(&id).copied().unwrap_or(id.0))
    }

    /// The one tag of all the items, if they share it.
    pub fn shared(&self) -> Option<Tag> {
        (!matches!(self.ids, PerItem::Each(_))).then(|| self.of(0))
    }
}
