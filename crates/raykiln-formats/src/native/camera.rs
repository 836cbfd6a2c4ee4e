//! Reads and writes the camera. A camera with no position is placed so that it frames the objects.

use glam::DVec3;
use raykiln_scene::{Camera, Framing, Object, Projection, Shape, Size, limits};
use raykiln_spec::{self as spec, Angle, Exactly, FOV, Length, Positive, vector_or};

use super::file::{At, File};
use super::framing::{Framer, Orientation, Placement};
use super::{keyframes, rounded};
use crate::Diagnostic;
use crate::diagnostic::{NO_DIRECTION, NO_UP};
use crate::tokens::Result;

/// The camera of the last file that has one, and that file.
pub fn chosen(files: &[File]) -> (&File, Option<&spec::Camera>) {
    let file = &files[index_of_chosen(files)];
    (file, file.document.camera.as_ref())
}

/// The keys of that camera, for editing.
pub fn chosen_mut(files: &mut [File]) -> &mut spec::Camera {
    files[index_of_chosen(files)].document.camera.get_or_insert_default()
}

fn index_of_chosen(files: &[File]) -> usize {
    files.iter().rposition(|file| file.document.camera.is_some()).unwrap_or(files.len() - 1)
}

/// Returns the camera at a frame, and the up direction. `sizes` are the scene's own size and the rendered size.
pub fn read(
    files: &[File],
    frame: u32,
    objects: &[Object],
    sizes: [Size; 2],
    warnings: &mut Vec<Diagnostic>,
) -> Result<(Camera, DVec3)> {
    let (file, given) = chosen(files);
    let at_frame = given.map(|camera| keyframes::camera(camera, frame)).unwrap_or_default();
    let root = file.root();
    let lacks_aim = given.is_some_and(|camera| camera.keys.is_some())
        && at_frame.from.and(at_frame.at).is_none()
        && at_frame.frame.is_none();
    root.key("camera")
        .reject(&[("keys", lacks_aim)], "needs both `from` and `at`, in the camera or in a key")?;
    resolve(&at_frame, objects, sizes, root.key("camera"), warnings)
}

/// Returns the camera that some keys describe, and its unit up direction.
pub(super) fn resolve(
    given: &spec::Camera,
    objects: &[Object],
    [size, rendered]: [Size; 2],
    at: At,
    warnings: &mut Vec<Diagnostic>,
) -> Result<(Camera, DVec3)> {
    let projection = given.projection.map_or(Projection::Perspective, Into::into);
    let mut camera = match given.frame {
        Some(frame) => {
            let keys = [
                ("at", given.at.is_some()),
                ("view", given.view.is_some()),
                ("up", given.up.is_some()),
                ("fov", given.fov.is_some()),
                ("height", given.height.is_some()),
            ];
            at.reject(&keys, "cannot be combined with `frame`")?;
            let [forward, right, up] = frame.0.map(DVec3::from);
            Camera::new(vector_or(given.from, DVec3::ZERO), forward, right, up)
        }
        None => aim(given, objects, if given.from.is_some() { size } else { rendered }, at, warnings)?,
    };
    if let Some(focus) = given.focus {
        let scale = focus.0 / camera.forward.length();
        let widening = if projection == Projection::Perspective { scale } else { 1.0 };
        (camera.forward, camera.right, camera.up) =
            (camera.forward * scale, camera.right * widening, camera.up * widening);
    }
    camera = camera.zoomed(given.zoom.map_or(1.0, |zoom| zoom.0));
    let framing = match given.fit {
        Some(spec::Fit::Stretch) => Framing::Stretched(size),
        Some(spec::Fit::PixelCenters) => Framing::OuterPixels,
        _ => Framing::Vertical,
    };
    let camera = Camera {
        framing,
        projection,
        lens_radius: given.aperture.map_or(0.0, |diameter| diameter.0 / 2.0),
        near: given.near.map_or(0.0, |near| near.0),
        far: given.far.map_or(f64::INFINITY, |far| far.0),
        ..camera
    };
    camera.validate().map_err(|invalid| at.error(invalid))?;
    Ok((camera, up_of(given).normalize_or(DVec3::Y)))
}

fn aim(
    given: &spec::Camera,
    objects: &[Object],
    size: Size,
    at: At,
    warnings: &mut Vec<Diagnostic>,
) -> Result<Camera> {
    at.reject(&[("height", given.height.and(given.fov).is_some())], "cannot be combined with `fov`")?;
    at.reject(&[("view", given.view.is_some() && given.from.is_some())], "cannot be combined with `from`")?;
    let framer = Framer {
        objects,
        target: given.at.map(DVec3::from),
        slope: (given.fov.map_or(FOV, |fov| fov.0).to_radians() / 2.0).tan(),
        aspect: size.aspect(),
        is_parallel: given.projection == Some(spec::Projection::Orthographic),
    };
    let up = up_of(given);
    let placement = match (&given.view, given.from) {
        (Some(view), _) => {
            framer.tight(Orientation::of(view, up).map_err(|cause| at.key("view").error(cause))?)
        }
        (None, Some(from)) => framer.at_position(from.into(), up),
        (None, None) => framer.around_center(up),
    };
    let has_shapes = objects.iter().any(|object| !matches!(object.shape, Shape::Plane(_)));
    if !placement.found_objects && has_shapes {
        let cause = "no object has finite bounds to frame, so the camera looks at the origin; give the camera `from` and `at`";
        warnings.push(at.error(cause).into_warning());
    }
    let Placement { position, forward, up, retreat, .. } = placement;
    if forward.try_normalize().is_none() {
        return Err(at.key("from").error(NO_DIRECTION));
    }
    if !Camera::is_usable_up(forward, up) {
        warnings.push(at.key("up").error(NO_UP).into_warning());
    }
    let half_height = given.height.map_or(framer.slope * forward.length(), |height| height.0 / 2.0);
    let [right, up] = Camera::axes(forward, up).map(|axis| axis * half_height);
    // Orthographic rays start in the camera's plane, so the camera moves back to keep that plane above any floor.
    let moves_back = given.from.is_none() && framer.is_parallel;
    let retreat = if moves_back { forward.normalize() * (4.0 * half_height + retreat) } else { DVec3::ZERO };
    Ok(Camera::new(position - retreat, forward + retreat, right * size.aspect(), up))
}

/// The camera's `up`, which may be zero.
pub(super) fn up_of(given: &spec::Camera) -> DVec3 {
    vector_or(given.up.as_ref().map(spec::Direction::vector), DVec3::Y)
}

/// Writes a camera with `at` and `up` if those can describe it, and otherwise with `frame`.
pub fn write(camera: &Camera, size: Size) -> spec::Camera {
    let Camera { position, forward, up, .. } = *camera;
    let (right, fit) = match camera.framing {
        Framing::OuterPixels => (camera.right, Some(spec::Fit::PixelCenters)),
        _ => {
            let right = camera.frame(size)[0];
            let is_stretched = (right.length() / up.length() / size.aspect() - 1.0).abs() > 1e-12;
            (right, is_stretched.then_some(spec::Fit::Stretch))
        }
    };
    let is_orthographic = camera.projection == Projection::Orthographic;
    let keys = spec::Camera {
        from: Some(position.into()),
        fit,
        projection: is_orthographic.then_some(spec::Projection::Orthographic),
        aperture: (camera.lens_radius > 0.0).then_some(Length(2.0 * camera.lens_radius)),
        near: (camera.near > 0.0).then_some(Length(camera.near)),
        far: (camera.far <= limits::COORDINATE).then_some(Positive(camera.far)),
        ..spec::Camera::default()
    };
    let vector = |vector: DVec3, magnitude| vector.map(|number| rounded(number, magnitude)).into();
    let gives_the_axes = |up_key: &DVec3| {
        let is_along = |(axis, side): (DVec3, DVec3)| axis.abs_diff_eq(side.normalize(), 1e-12);
        Camera::is_usable_up(forward, *up_key)
            && Camera::axes(forward, *up_key).into_iter().zip([right, up]).all(is_along)
    };
    let up_key = [DVec3::Y, DVec3::Z, up.normalize()].into_iter().find(gives_the_axes);
    let Some(up_key) = up_key.filter(|_| fit.is_none()) else {
        let frame = [forward, right, up].map(|axis| vector(axis, axis.length()));
        return spec::Camera { frame: Some(Exactly(frame)), ..keys };
    };
    let fov = 2.0 * (up.length() / forward.length()).atan().to_degrees();
    spec::Camera {
        at: Some(vector(position + forward, forward.length())),
        up: (up_key != DVec3::Y).then(|| spec::Direction::Vector(vector(up_key, 1.0))),
        fov: (!is_orthographic).then(|| Angle(rounded(fov, fov))),
        height: is_orthographic.then(|| Positive(rounded(2.0 * up.length(), 0.0))),
        ..keys
    }
}
