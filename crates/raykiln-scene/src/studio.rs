//! The default look of a scene that has no lights and no world: soft, neutral light on a light background.

use std::sync::Arc;

use glam::{DAffine3, DVec3, dvec3};

use crate::{
    Bounds, Camera, Color, ColorLeaf, Environment, Light, Node, Pattern, PatternKind, Shadow, Texture, World,
    upright,
};

const BACKGROUND: f32 = 0.87;

/// This is close to the mean radiance of the walls, so that both integrators give about the same exposure.
const AMBIENT: f32 = 0.35;

/// The radiance of the walls at each azimuth from the viewer, in degrees. Their bands give metal its streaks, and make
/// the faces of a box differ.
const WALLS: [(f32, f32); 14] = [
    (-180.0, 0.62),
    (-150.0, 0.3),
    (-115.0, 0.08),
    (-85.0, 0.45),
    (-62.0, 1.15),
    (-40.0, 0.5),
    (-10.0, 0.1),
    (25.0, 0.06),
    (55.0, 0.45),
    (75.0, 0.9),
    (95.0, 0.25),
    (125.0, 0.12),
    (155.0, 0.45),
    (180.0, 0.62),
];

const FLOOR: f32 = 0.15;
const CEILING: f32 = 0.5;

impl Light {
    /// The lights of [`World::studio`]: a large key light above the viewer's left shoulder, and a fill light from the right.
    pub fn studio(camera: &Camera) -> Vec<Self> {
        let key = Self::beside(camera, dvec3(0.68, -0.72, 0.58), 18.0, Color::splat(0.68));
        let fill = Self::beside(camera, dvec3(-0.5, 0.0, 1.0), 0.0, Color::splat(0.12));
        vec![key, Self { shadow: Shadow::Fill, ..fill }]
    }
}

impl World {
    /// Surroundings for the objects within some `bounds`, to go with [`Light::studio`].
    pub fn studio(camera: &Camera, up: DVec3, bounds: Bounds) -> Self {
        let turn = upright(up) * crate::rotation(DVec3::Y * Environment::viewer_azimuth(camera, up));
        let mut world = Self::plain(Color::ZERO, Color::splat(AMBIENT));
        world.sky.up = up;
        world.dome = vec![Texture { root: room(), transform: DAffine3::from_mat3(turn) }];
        world.background = Some(Color::splat(BACKGROUND));
        world.add_contact_shadows(bounds);
        world
    }
}

/// The room that reflections show. It is a pattern and not an image, so it costs nothing to make or to write.
fn room() -> Arc<Node<ColorLeaf>> {
    let gray = |radiance| Arc::new(Node::Leaf(ColorLeaf::new(Color::splat(radiance))));
    let azimuth = Pattern { phase: 0.75, ..PatternKind::Radial.into() };
    let bands = WALLS.map(|(degrees, radiance)| (0.5 + degrees / 360.0, gray(radiance)));
    let walls = Arc::new(Node::Ramp(azimuth, bands.into()));
    // The slope is below a half, so that the pattern does not wrap around at the poles.
    let height = Pattern { phase: 0.5, ..PatternKind::Gradient([0.0, 0.499, 0.0]).into() };
    Arc::new(Node::Ramp(
        height,
        vec![(0.02, gray(FLOOR)), (0.2, Arc::clone(&walls)), (0.75, walls), (1.0, gray(CEILING))],
    ))
}
