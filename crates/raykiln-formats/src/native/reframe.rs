//! Overrides some keys of a scene's camera.

use std::path::Path;

use glam::DVec3;
use raykiln_scene::{Camera, Object, Projection, Size};
use raykiln_spec::{self as spec, Angle, Positive};

use super::camera::{resolve, up_of};
use super::file::File;
use super::framing::{angles, view_from};
use crate::text::Text;
use crate::tokens::Result;

/// A camera's `own` keys with some `given` ones in their place. A `zoom` multiplies the camera's own.
pub fn overridden(own: &spec::Camera, given: &spec::Camera) -> spec::Camera {
    let (mut own, given) = (own.clone(), given.clone());
    if given.view.is_some() && !is_automatic(&own) {
        // Only the lens survives, since every distance belongs to the old position.
        own = spec::Camera { up: own.up, fov: own.fov, projection: own.projection, ..Default::default() };
    }
    if let Some(frame) = own.frame.filter(|_| given.up.is_some()) {
        // A frame has no `up`, so the camera is aimed at the frame's center instead.
        let ([forward, _, top], from) = (frame.0.map(DVec3::from), spec::vector_or(own.from, DVec3::ZERO));
        (own.from, own.at) = (Some(from.into()), Some((from + forward).into()));
        (own.height, own.frame, own.fit) = (Some(Positive(2.0 * top.length())), None, None);
    }
    if given.frame.is_some() {
        (own.at, own.up) = (None, None);
    }
    if given.fov.is_some() || given.height.is_some() || given.frame.is_some() {
        (own.fov, own.height) = (None, None);
    }
    spec::Camera {
        from: given.from.or(own.from),
        at: given.at.or(own.at),
        view: given.view.or(own.view),
        up: given.up.or(own.up),
        zoom: given.zoom.into_iter().chain(own.zoom).reduce(|a, b| Positive(a.0 * b.0)),
        fov: given.fov.or(own.fov),
        height: given.height.or(own.height),
        projection: given.projection.or(own.projection),
        aperture: given.aperture.or(own.aperture),
        focus: given.focus.or(own.focus),
        frame: given.frame.or(own.frame),
        fit: given.fit.or(own.fit),
        near: given.near.or(own.near),
        far: given.far.or(own.far),
        keys: own.keys,
    }
}

/// Returns true if some keys leave the camera's position to automatic framing.
pub fn is_automatic(keys: &spec::Camera) -> bool {
    keys.from.is_none() && keys.frame.is_none() && keys.keys.is_none()
}

/// The keys of a camera that has no `from`, so that it frames the objects.
#[derive(Clone, Debug)]
pub struct AutoCamera(Box<spec::Camera>);

impl AutoCamera {
    pub(super) fn new(keys: &spec::Camera) -> Option<Self> {
        is_automatic(keys).then(|| Self(keys.clone().into()))
    }

    /// The up direction, as a unit vector.
    pub fn up(&self) -> DVec3 {
        up_of(&self.0).normalize_or(DVec3::Y)
    }

    /// Returns true if the camera has a `view`, and so fits the objects' outline.
    pub fn is_tight(&self) -> bool {
        self.0.view.is_some()
    }

    /// Frames the objects again, with these keys overridden by a `camera` table in JSON. Returns the camera and
    /// the up direction, or `None` if the table sets the camera's position.
    pub fn reframe(&self, json: &str, objects: &[Object], size: Size) -> Result<Option<(Camera, DVec3)>> {
        let file = parse_table(json)?;
        let keys = overridden(&self.0, &file.document.camera.clone().unwrap_or_default());
        let frame = || resolve(&keys, objects, [size; 2], file.root().key("camera"), &mut Vec::new());
        is_automatic(&keys).then(frame).transpose()
    }
}

fn parse_table(json: &str) -> Result<File> {
    File::parse(Text::new(Path::new("<camera>").into(), format!("{{\"camera\": {json}}}")))
}

/// A camera with a position of its own, and what it looks at.
#[derive(Clone, Copy, Debug)]
pub struct PlacedCamera<'a> {
    /// The camera.
    pub camera: &'a Camera,
    /// The point that it looks at.
    pub target: DVec3,
    /// The scene's up direction.
    pub up: DVec3,
    /// The objects, which a `view` frames.
    pub objects: &'a [Object],
}

impl PlacedCamera<'_> {
    /// Reads a `camera` table in JSON. Missing keys come from this camera.
    pub fn overridden(&self, json: &str, size: Size) -> Result<Camera> {
        Ok(self.overridden_by(&parse_table(json)?, size)?.0)
    }

    /// The same for the `camera` of a file. Also returns the up direction.
    pub(super) fn overridden_by(&self, file: &File, size: Size) -> Result<(Camera, DVec3)> {
        let (base, mut given) = (self.camera, file.document.camera.clone().unwrap_or_default());
        if let spec::Camera {
            zoom: Some(zoom),
            view: None,
            up: None,
            from: None,
            at: None,
            fov: None,
            height: None,
            projection: None,
            frame: None,
            aperture: None,
            focus: None,
            fit: None,
            near: None,
            far: None,
            keys: _,
        } = given
        {
            // Keys cannot describe every camera, and a zoom needs none.
            return Ok((base.zoomed(zoom.0), self.up));
        }
        let is_parallel = base.projection == Projection::Orthographic;
        let fov = 2.0 * base.up.length().atan2(base.forward.length()).to_degrees();
        let own = spec::Camera {
            from: Some(base.position.into()),
            at: Some(self.target.into()),
            up: Some(self.up.into()),
            projection: Some(base.projection.into()),
            height: is_parallel.then_some(Positive(2.0 * base.up.length())),
            fov: (!is_parallel).then_some(Angle(fov)),
            ..Default::default()
        };
        // A left-handed scene stays left-handed from every viewpoint, and its front is on the other side.
        let is_mirrored = given.frame.is_none() && base.is_mirrored();
        if let Some([azimuth, elevation]) = given.view.as_ref().and_then(angles).filter(|_| is_mirrored) {
            given.view = Some(view_from([180.0 - azimuth, elevation]));
        }
        let keys = overridden(&own, &given);
        let (camera, up) =
            resolve(&keys, self.objects, [size; 2], file.root().key("camera"), &mut Vec::new())?;
        Ok((Camera { right: if is_mirrored { -camera.right } else { camera.right }, ..camera }, up))
    }
}
