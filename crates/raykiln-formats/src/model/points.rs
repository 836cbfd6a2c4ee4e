//! Turns a point cloud into spheres.

use raykiln_scene::{Color, Object, Phong, Shape, Sphere, limits};

use super::spacing::point_radius;
use super::{Model, decode_colors};

/// The points of a file, as they were read.
#[derive(Default)]
pub struct Cloud {
    /// A center may be non-finite. A radius that is not a positive number is chosen from the spacing.
    pub spheres: Vec<Sphere>,
    /// An encoded color for each point, or none at all.
    pub colors: Vec<Color>,
}

impl Cloud {
    /// The material is matte, because a highlight on each point would look like noise.
    pub fn into_object(mut self, model: &mut Model) -> Object {
        let count = self.spheres.len();
        let mut are_valid = self.spheres.iter().map(|sphere| limits::is_point(&sphere.center));
        self.colors.retain(|_| are_valid.next() == Some(true));
        self.spheres.retain(|sphere| limits::is_point(&sphere.center));
        model.dropped.non_finite_points += count - self.spheres.len();

        let Self { mut spheres, mut colors } = self;
        let lacks_radius = |sphere: &Sphere| !(sphere.radius > 0.0 && sphere.radius <= limits::COORDINATE);
        if spheres.iter().any(lacks_radius) {
            let radius = point_radius(spheres.len(), &|index| spheres[index].center);
            spheres
                .iter_mut()
                .filter(|sphere| lacks_radius(sphere))
                .for_each(|sphere| sphere.radius = radius);
        }
        let object = Object::new(Shape::Spheres(spheres));
        if colors.is_empty() {
            return object;
        }
        for color in colors.iter_mut().filter(|color| !color.is_finite()) {
            *color = Color::INFINITY;
            model.dropped.note("missing or non-finite colors".to_owned());
        }
        decode_colors(&mut colors, model.encoding);
        let white = Phong::matte(Color::ONE);
        object.with_material(model.add_material(white.into())).with_colors(colors)
    }
}
