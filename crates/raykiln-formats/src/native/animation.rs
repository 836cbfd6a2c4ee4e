//! The keyframes of a native scene, kept so that any frame can be posed without reading the files again.

use std::sync::Arc;

use glam::DAffine3;
use raykiln_scene::{Camera, Light, Settings};
use raykiln_spec as spec;

use super::file::File;
use super::keyframes::{self, FIRST_FRAME};
use super::{camera, light};
use crate::Diagnostic;

/// An object with keyframes.
#[derive(Clone, Debug)]
pub struct MovingObject {
    pub path: Vec<usize>,
    /// The object's transform and keyframes, without its other keys.
    pub given: spec::Object,
}

/// The keyframes of a scene.
#[derive(Clone, Debug)]
pub struct Animation {
    files: Arc<[File]>,
    settings: Settings,
    /// The suns of environments.
    suns: Vec<Light>,
    movers: Vec<MovingObject>,
    ends: [u32; 2],
}

/// The values of everything that keyframes can change, at one frame.
#[derive(Clone, Debug)]
pub struct Pose {
    /// The camera, if it has keyframes.
    pub camera: Option<Camera>,
    /// The lights that the scene lists, and the sun of its environment.
    pub lights: Vec<Light>,
    /// The transform of each of [`Animation::movers`].
    pub transforms: Vec<DAffine3>,
}

impl Animation {
    /// Returns `None` if there are no keyframes.
    pub(super) fn new(
        files: Vec<File>,
        settings: Settings,
        sun: Option<Light>,
        movers: Vec<MovingObject>,
    ) -> Result<Option<Self>, Diagnostic> {
        let (file, camera) = camera::chosen(&files);
        let mut frames =
            keyframes::frames(camera.and_then(|camera| camera.keys.as_deref()), file.root().key("camera"))?;
        for (file, index, light) in light::listed(&files) {
            frames.extend(keyframes::frames(light.keys.as_deref(), file.root().key("light").index(index))?);
        }
        frames.extend(
            movers
                .iter()
                .flat_map(|mover| mover.given.keys.iter().flatten())
                .filter_map(|key| Some(key.frame?.0)),
        );
        let ends = frames
            .iter()
            .min()
            .zip(frames.iter().max())
            .map(|(&first, &last)| [first.min(FIRST_FRAME), last]);
        Ok(ends.map(|ends| Self { files: files.into(), settings, suns: Vec::from_iter(sun), movers, ends }))
    }

    pub(super) fn add_suns(&mut self, suns: &[Light]) {
        self.suns.extend(suns);
    }

    /// The first frame, and the frame of the last keyframe.
    pub fn ends(&self) -> [u32; 2] {
        self.ends
    }

    /// The path to each moving object: its index in the scene, and then its index among the parts of each
    /// enclosing object.
    pub fn movers(&self) -> Vec<Vec<usize>> {
        self.movers.iter().map(|mover| mover.path.clone()).collect()
    }

    /// The pose at any frame. A value is constant before its first keyframe and after its last.
    pub fn pose(&self, frame: u32) -> Result<Pose, Diagnostic> {
        let Settings { size, encoding, .. } = self.settings;
        let moves = camera::chosen(&self.files).1.is_some_and(|camera| camera.keys.is_some());
        let camera =
            moves.then(|| camera::read(&self.files, frame, &[], [size; 2], &mut Vec::new())).transpose()?;
        Ok(Pose {
            camera: camera.map(|(camera, _)| camera),
            lights: light::read(&self.files, &self.suns, encoding, frame)?,
            transforms: self.movers.iter().map(|mover| keyframes::object(&mover.given, frame)).collect(),
        })
    }
}
