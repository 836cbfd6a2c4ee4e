//! Places a camera so that it shows all the objects.

use glam::{DMat3, DVec3, dvec3};
use raykiln_scene::{Bounds, Camera, Object, Shape, Survey, support, upright};
use raykiln_spec::{Number, View, ViewName};

/// The direction from the objects to the default camera, if y is up: in front, a little above and to the right.
const DEFAULT_DIRECTION: DVec3 = dvec3(0.5, 0.42, 1.0);

/// The azimuth and the elevation of the studio's default view.
pub const STUDIO_ANGLES: [f64; 2] = [30.0, 26.0];

/// The studio has a longer lens than other scenes, which distorts shapes less.
pub const STUDIO_FOV: f64 = 28.0;

const UNIT: Bounds = Bounds { min: DVec3::NEG_ONE, max: DVec3::ONE };

/// How much wider the view is than the objects' bounding boxes, and than their outline.
const BOX_MARGIN: f64 = 1.1;
const TIGHT_MARGIN: f64 = 1.08;

/// The unit vectors of a view.
#[derive(Clone, Copy)]
pub struct Orientation {
    /// From the objects toward the camera.
    back: DVec3,
    /// Toward the right and the top of the image.
    axes: [DVec3; 2],
}

impl Orientation {
    pub fn of(view: &View, up: DVec3) -> Result<Self, &'static str> {
        let (back, up) = match (angles(view), view) {
            (Some([azimuth, elevation]), _) => {
                let turn = upright(up) * DMat3::from_rotation_y(azimuth.to_radians());
                let turn = turn * DMat3::from_rotation_x(-elevation.to_radians());
                // Views along an axis should be exact, so that a face seen edge-on stays invisible.
                let exact = |axis: DVec3| (turn * axis).map(|it| if it.abs() < 1e-12 { 0.0 } else { it });
                (exact(DVec3::Z), exact(DVec3::Y))
            }
            (None, View::Numbers(numbers)) if let [x, y, z] = numbers[..] => (dvec3(x.0, y.0, z.0), up),
            _ => return Err("expected [azimuth, elevation] or [x, y, z]"),
        };
        let back = back.try_normalize().ok_or("a direction must not be zero")?;
        Ok(Self { back, axes: Camera::axes(-back, up) })
    }
}

/// The azimuth and the elevation of a view in degrees, unless it is a vector.
pub fn angles(view: &View) -> Option<[f64; 2]> {
    Some(match view {
        View::Named(ViewName::Front) => [0.0, 0.0],
        View::Named(ViewName::Right) => [90.0, 0.0],
        View::Named(ViewName::Back) => [180.0, 0.0],
        View::Named(ViewName::Left) => [-90.0, 0.0],
        View::Named(ViewName::Top) => [0.0, 90.0],
        View::Named(ViewName::Bottom) => [0.0, -90.0],
        View::Named(ViewName::Iso) => [45.0, 0.5_f64.sqrt().atan().to_degrees()],
        View::Numbers(numbers) => <[Number; 2]>::try_from(&numbers[..]).ok()?.map(|angle| angle.0),
    })
}

pub fn view_from(angles: [f64; 2]) -> View {
    View::Numbers(angles.map(Number).into())
}

/// What a camera must show, and its lens.
pub struct Framer<'a> {
    pub objects: &'a [Object],
    /// The point at the center of the image, if the scene gives one.
    pub target: Option<DVec3>,
    /// The tangent of half the vertical field of view. A parallel view is as high as this would make it at the target.
    pub slope: f64,
    pub aspect: f64,
    pub is_parallel: bool,
}

pub struct Placement {
    pub position: DVec3,
    /// From the position to the target.
    pub forward: DVec3,
    pub up: DVec3,
    /// How much farther back a parallel view must begin, to have all the objects before it.
    pub retreat: f64,
    /// False if objects had to be framed, but none has bounds.
    pub found_objects: bool,
}

impl Framer<'_> {
    /// Looks from a given position.
    pub fn at_position(&self, position: DVec3, up: DVec3) -> Placement {
        let target = self.target.or_else(|| self.center()).unwrap_or_default();
        Placement { position, forward: target - position, up, retreat: 0.0, found_objects: true }
    }

    /// Looks at the center of the objects from the default direction, from far enough to see each item's bounding box.
    pub fn around_center(&self, up: DVec3) -> Placement {
        let center = self.center();
        let target = self.target.or(center).unwrap_or_default();
        let back = upright(up) * DEFAULT_DIRECTION.normalize();
        let [right, top] = Camera::axes(-back, up).map(|axis| axis * BOX_MARGIN / self.slope);
        let sides = [top, -top, right / self.aspect, -right / self.aspect].map(|side| back + side);
        let distance_for = |bounds: Bounds| {
            let (offset, reach) = (bounds.center() - target, bounds.reach());
            sides.iter().map(|side| offset.dot(*side) + reach.dot(side.abs())).fold(0.0, f64::max)
        };
        let closeness = |bounds| -distance_for(bounds);
        let outermost = Survey::default().least(self.objects, closeness, closeness);
        let position = target + back * distance_for(outermost.unwrap_or(UNIT));
        Placement { position, forward: target - position, up, retreat: 0.0, found_objects: center.is_some() }
    }

    /// Moves the camera as close as the objects' outline allows, and centers that outline unless there is a target.
    pub fn tight(&self, orientation: Orientation) -> Placement {
        self.tight_around(self.objects, orientation).unwrap_or_else(|| {
            let placement = self.tight_around(&[Object::new(Shape::Box(UNIT))], orientation);
            Placement {
                found_objects: false,
                ..placement.unwrap_or_else(|| self.around_center(orientation.axes[1]))
            }
        })
    }

    fn tight_around(&self, objects: &[Object], Orientation { back, axes }: Orientation) -> Option<Placement> {
        let [front, rear] = support(objects, [back, -back])?;
        let middle = self.target.map_or((front - rear) / 2.0, |target| target.dot(back));
        // Each side of the frustum is a plane, whose normal is `back` plus or minus an axis times its steepness. Sliding
        // two opposite planes until they touch the objects gives the camera's offset along that axis, and its distance.
        let lean = if self.is_parallel { 0.0 } else { 1.0 };
        let touch = |steepness: [f64; 2]| {
            let normals = [(0, 1.0), (0, -1.0), (1, 1.0), (1, -1.0)];
            let reaches = support(
                objects,
                normals.map(|(axis, sign)| back * lean + axes[axis] * steepness[axis] * sign),
            )?;
            Some([0, 1].map(|axis| {
                let [high, low] = [reaches[2 * axis], reaches[2 * axis + 1]];
                let offset =
                    self.target.map_or((high - low) / (2.0 * steepness[axis]), |it| it.dot(axes[axis]));
                let shift = offset * steepness[axis];
                Contact { offset, distance: (high - shift).max(low + shift) - middle * lean }
            }))
        };
        let steepness = [self.slope * self.aspect, self.slope].map(|slope| TIGHT_MARGIN / slope);
        let mut contacts = touch(steepness)?;
        let distance = Some(contacts[0].distance.max(contacts[1].distance)).filter(|&it| it > 0.0)?;
        // Along the axis with room to spare, the objects subtend a narrower angle, which shifts their center.
        if !self.is_parallel && self.target.is_none() {
            let narrowing = |contact: Contact| (distance / contact.distance).clamp(1.0, 1e3);
            contacts = touch([0, 1].map(|axis| steepness[axis] * narrowing(contacts[axis])))?;
        }
        let target = back * middle + axes[0] * contacts[0].offset + axes[1] * contacts[1].offset;
        Some(Placement {
            position: target + back * distance,
            forward: -back * distance,
            up: axes[1],
            retreat: (front - middle).max(0.0),
            found_objects: true,
        })
    }

    fn center(&self) -> Option<DVec3> {
        Some(Survey::default().bounds_of_all(self.objects)).filter(|all| !all.is_empty()).map(Bounds::center)
    }
}

/// Where the camera must be for two opposite sides of its frustum to touch the objects.
#[derive(Clone, Copy)]
struct Contact {
    /// Its coordinate along the axis between those sides.
    offset: f64,
    /// Its distance from the target.
    distance: f64,
}
