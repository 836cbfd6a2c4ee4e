//! The keys of `world` that are fitted to the objects: the floor and the depth cue. They are applied last.

use glam::DVec3;
use raykiln_scene::{Color, DepthCue, Hidden, Material, Object, Plane, Scene, Survey, support};
use raykiln_spec::{self as spec, FloorChoice};

/// A tight view zooms out by this much, to make room for the shadow on a floor.
const ZOOM_FOR_FLOOR: f64 = 0.82;

/// The floor lies this fraction of the objects' radius below its level, so that it never hides a face that rests on it.
const GAP: f64 = 1e-4;

#[derive(Default)]
pub struct FittedKeys {
    floor: Option<spec::Floor>,
    depth_cue: f32,
}

impl FittedKeys {
    /// Key by key, each table overrides the earlier ones.
    pub fn read<'a>(worlds: impl IntoIterator<Item = &'a spec::World>) -> Self {
        let mut keys = Self::default();
        for world in worlds {
            if let Some(choice) = &world.floor {
                keys.floor = overridden(keys.floor.unwrap_or_default(), choice);
            }
            keys.depth_cue = world.depth_cue.as_ref().map_or(keys.depth_cue, spec::DepthCue::strength);
        }
        keys
    }

    /// The zoom of a camera that frames the objects tightly.
    pub fn zoom(&self) -> f64 {
        if self.floor.is_some() { ZOOM_FOR_FLOOR } else { 1.0 }
    }

    /// Returns the level of the floor, if there is one.
    pub fn apply(&self, scene: &mut Scene, up: DVec3) -> Option<f64> {
        if self.floor.is_none() && self.depth_cue == 0.0 {
            return None;
        }
        let bounds = Survey::default().bounds_of_all(&scene.objects);
        if self.depth_cue > 0.0 && !bounds.is_empty() {
            scene.world.depth_cue = Some(DepthCue { bounds, strength: self.depth_cue });
        }
        let floor = self.floor.as_ref()?;
        if scene.world.occlusion == 0.0 {
            scene.world.add_contact_shadows(bounds);
        }
        let base = || support(&scene.objects, [-up]).map_or(0.0, |[depth]| -depth);
        let level = floor.level.map_or_else(base, |level| level.0);
        let color = floor.color.as_ref().map(|color| color.linear(scene.settings.encoding));
        let material = scene.add_material(Material {
            is_shadow_catcher: color.is_none(),
            // A camera below the floor still sees the objects, and a catcher in reflections would make metal look flat.
            hidden: Hidden { from_behind: true, from_reflections: color.is_none(), ..Hidden::default() },
            ..Material::matte(color.unwrap_or(Color::ONE))
        });
        let gap = if bounds.is_empty() { 0.0 } else { GAP * bounds.reach().length() };
        scene
            .objects
            .push(Object::new(Plane { point: up * (level - gap), normal: up }).with_material(material));
        Some(level)
    }
}

fn overridden(earlier: spec::Floor, choice: &FloorChoice) -> Option<spec::Floor> {
    match choice.clone() {
        FloorChoice::Switch(is_on) => is_on.then_some(earlier),
        FloorChoice::Colored(color) => Some(spec::Floor { color: Some(color), ..earlier }),
        FloorChoice::Given(spec::Floor { color, level }) => {
            Some(spec::Floor { color: color.or(earlier.color), level: level.or(earlier.level) })
        }
    }
}
