//! Rendering one scene many times: frame by frame, on a turntable, or from other cameras.

use std::path::PathBuf;
use std::sync::{Arc, OnceLock};

use glam::{DQuat, DVec3};

use crate::{
    Animation, AutoCamera, Bounds, Camera, CameraLights, Destination, Diagnostic, Frame, Light, Loaded,
    Object, Options, Orbit, PlacedCamera, Prepared, Projection, RenderError, Rendered, RenderedFile, Rig,
    SaveError, Scene, Settings, Size, Survey, render_to_file,
};

type Reload = Box<dyn Fn(Frame) -> Result<Loaded, Diagnostic> + Send + Sync>;

/// A loaded scene that can be evaluated at any frame, in any order and from any thread. Static geometry is
/// built only once.
pub struct AnimatedScene {
    path: PathBuf,
    still: SceneFrame,
    motion: Motion,
    bounds: Bounds,
    /// The objects, for framing them from another side.
    objects: Vec<Object>,
    auto_camera: Option<AutoCamera>,
    orbit: OnceLock<Orbit>,
    is_framed: bool,
    camera_lights: Option<CameraLights>,
}

enum Motion {
    None,
    /// The rig is `None` if only the camera and the lights move.
    Keyframed(Animation, Option<Box<Rig>>),
    /// The scene reads POV-Ray's clock, so it is reloaded for each frame.
    Clocked {
        first_scene: Box<Scene>,
        first_frame: Option<Frame>,
        reload: Reload,
    },
}

/// The state of a scene at one frame: everything needed to render one image.
#[derive(Clone, Debug)]
pub struct SceneFrame {
    /// The geometry, the materials and the environment.
    pub scene: Arc<Prepared>,
    /// The camera.
    pub camera: Camera,
    /// The lights.
    pub lights: Vec<Light>,
    /// The render settings.
    pub settings: Settings,
    /// The up axis of the sky gradient, if it differs from the scene's.
    pub sky_up: Option<DVec3>,
}

impl SceneFrame {
    /// Renders the frame into memory.
    pub fn render(&self, options: &Options) -> Result<Rendered, RenderError> {
        self.scene.render(&self.camera, &self.settings, &self.with_lighting(options))
    }

    /// Renders the frame into a file. See [`render_to_file()`].
    pub fn render_to_file<'a>(
        &self,
        options: &Options,
        destination: &Destination<'a>,
    ) -> Result<RenderedFile<'a>, SaveError> {
        render_to_file(&self.scene, &self.camera, &self.settings, &self.with_lighting(options), destination)
    }

    fn with_lighting<'a>(&'a self, options: &Options<'a>) -> Options<'a> {
        Options { lights: Some(&self.lights), sky_up: self.sky_up, ..*options }
    }

    fn of(scene: &Scene, prepared: Arc<Prepared>) -> Self {
        Self {
            scene: prepared,
            camera: scene.camera,
            lights: scene.lights.clone(),
            settings: scene.settings,
            sky_up: None,
        }
    }
}

impl AnimatedScene {
    /// The default number of frames in one revolution of a [turntable](Self::turned).
    pub const TURNTABLE: u32 = 100;

    /// Prepares a scene. `reload` loads the scene for a given frame, and is called only if the scene
    /// [reads the clock](Loaded::reads_clock).
    pub fn new(
        loaded: Loaded,
        reload: impl Fn(Frame) -> Result<Loaded, Diagnostic> + Send + Sync + 'static,
    ) -> Result<Self, Diagnostic> {
        let Loaded {
            mut scene,
            files,
            animation,
            auto_camera,
            reads_clock,
            frame,
            is_framed,
            camera_lights,
            ..
        } = loaded;
        let path = files.into_iter().next().unwrap_or_default();
        let in_file = |invalid| Diagnostic::new(&path, invalid);

        let movers = animation.as_ref().map(Animation::movers).unwrap_or_default();
        let rig = (!movers.is_empty())
            .then(|| Rig::new(scene.clone(), movers).map(Box::new))
            .transpose()
            .map_err(in_file)?;
        let prepared =
            rig.as_ref().map_or_else(|| Prepared::new(&scene), |rig| rig.pose(&[])).map_err(in_file)?;
        let bounds = Survey::default().bounds_of_all(&scene.objects);
        let still = SceneFrame::of(&scene, Arc::new(prepared));
        let objects = if reads_clock { scene.objects.clone() } else { std::mem::take(&mut scene.objects) };
        let motion = match animation {
            Some(animation) => Motion::Keyframed(animation, rig),
            None if reads_clock => {
                Motion::Clocked { first_scene: Box::new(scene), first_frame: frame, reload: Box::new(reload) }
            }
            None => Motion::None,
        };

        Ok(Self {
            path,
            still,
            motion,
            bounds,
            objects,
            auto_camera,
            orbit: OnceLock::new(),
            is_framed,
            camera_lights,
        })
    }

    /// The scene as it was loaded.
    pub fn still(&self) -> &SceneFrame {
        &self.still
    }

    /// A box around the objects, apart from planes and other shapes without bounds.
    pub fn bounds(&self) -> Bounds {
        Bounds::of(&self.objects)
    }

    /// Evaluates the scene at one frame.
    pub fn frame(&self, frame: Frame) -> Result<SceneFrame, Diagnostic> {
        self.evaluate(frame).map_err(|error| error.in_frame(frame.number))
    }

    fn evaluate(&self, frame: Frame) -> Result<SceneFrame, Diagnostic> {
        let in_file = |invalid| Diagnostic::new(&self.path, invalid);
        let mut state = self.still.clone();
        match &self.motion {
            Motion::None => Ok(state),
            Motion::Keyframed(animation, rig) => {
                let pose = animation.pose(frame.number)?;
                if let Some(rig) = rig {
                    state.scene = Arc::new(rig.pose(&pose.transforms).map_err(in_file)?);
                }
                let camera = pose.camera.unwrap_or(state.camera);
                Ok(self.through(SceneFrame { lights: pose.lights, ..state }, camera))
            }
            Motion::Clocked { first_frame, .. } if *first_frame == Some(frame) => Ok(state),
            Motion::Clocked { first_scene: first, reload, .. } => {
                let current = reload(frame)?.scene;
                let is_same = (&current.objects, &current.materials, &current.world)
                    == (&first.objects, &first.materials, &first.world);
                Ok(SceneFrame::of(
                    &current,
                    if is_same { state.scene } else { Arc::new(Prepared::new(&current).map_err(in_file)?) },
                ))
            }
        }
    }

    /// Replaces a frame's camera. The default lights, if the scene uses them, follow the camera.
    pub fn through(&self, state: SceneFrame, camera: Camera) -> SceneFrame {
        SceneFrame {
            camera,
            lights: self.camera_lights.map_or(state.lights, |lights| lights(&camera)),
            ..state
        }
    }

    /// Applies a native `camera` table, given as JSON, to a frame. If neither the table nor the scene's
    /// camera has a `from`, the objects are framed automatically, as if the table were in the scene file.
    pub fn with_camera(&self, state: SceneFrame, json: &str) -> Result<SceneFrame, Diagnostic> {
        let size = state.settings.size;
        if let Some(keys) = &self.auto_camera
            && let Some((camera, up)) = keys.reframe(json, &self.objects, size)?
        {
            // If the sky's up axis came from the old camera, take it from the new camera.
            let sky_up = state.scene.sky_up().abs_diff_eq(keys.up(), 1e-9).then_some(up);
            return Ok(self.through(SceneFrame { sky_up, ..state }, camera));
        }
        Ok(self.through(state, self.camera(json, size)?))
    }

    /// Frames the objects again for the image size of a frame, if the camera has a `view` and so no room to spare.
    pub fn refitted(&self, state: SceneFrame) -> Result<SceneFrame, Diagnostic> {
        let is_reshaped = state.settings.size.aspect() != self.still.settings.size.aspect();
        match is_reshaped && self.auto_camera.as_ref().is_some_and(AutoCamera::is_tight) {
            true => self.with_camera(state, "{}"),
            false => Ok(state),
        }
    }

    /// Parses a native `camera` table given as JSON. Missing keys take the values of the scene's camera.
    pub fn camera(&self, json: &str, size: Size) -> Result<Camera, Diagnostic> {
        let Orbit { camera, pivot, pole } = self.orbit();
        PlacedCamera { camera, target: *pivot, up: *pole, objects: &self.objects }.overridden(json, size)
    }

    /// Rotates the scene by `turns` revolutions about the vertical axis through the camera's target. The
    /// lights stay fixed relative to the camera.
    pub fn turned(&self, mut state: SceneFrame, turns: f64) -> SceneFrame {
        let mut orbit = *self.orbit();
        if self.is_framed && !self.bounds.is_empty() {
            orbit.pivot = self.bounds.center();
            state.camera =
                showing_sphere(state.camera, orbit.pivot, self.bounds.reach().length(), state.settings.size);
        }
        let motion = orbit.about_pivot(DQuat::from_axis_angle(orbit.pole, -turns * std::f64::consts::TAU));
        SceneFrame {
            camera: state.camera.moved(motion),
            lights: state.lights.iter().map(|light| light.moved(motion)).collect(),
            ..state
        }
    }

    fn orbit(&self) -> &Orbit {
        let SceneFrame { scene, camera, settings, .. } = &self.still;
        // `get_or_init` must not enclose the depth render: a rayon thread that waits for the render can steal
        // another caller's job, which would then deadlock on the same cell.
        self.orbit.get().unwrap_or_else(|| {
            // The depth render finds the objects' front surface. The center of their bounds is a better
            // pivot, provided that it is within a factor of two of that depth.
            let center_depth = (self.bounds.center() - camera.position).dot(camera.forward.normalize());
            let is_near = |visible_depth: f64| (0.5..2.0).contains(&(center_depth / visible_depth));
            let depth = Orbit::depth(scene, camera, settings).map_or(center_depth, |visible_depth| {
                if is_near(visible_depth) { center_depth } else { visible_depth }
            });
            let orbit = Orbit::new(
                *camera,
                Some(depth).filter(|&depth| depth > 0.0 && depth.is_finite() && !self.is_framed),
            );
            self.orbit.get_or_init(|| orbit)
        })
    }
}

/// Aims a camera at the center of a sphere without turning it, and widens the view until the sphere fits.
fn showing_sphere(camera: Camera, center: DVec3, radius: f64, size: Size) -> Camera {
    let ([right, up], axis) = (camera.frame(size), camera.forward.normalize());
    let (half_side, distance) = (right.length().min(up.length()), (center - camera.position).dot(axis));
    match camera.projection {
        Projection::Perspective => {
            let sine = half_side.atan2(camera.forward.length()).sin();
            Camera { position: center - axis * distance.max(radius / sine), ..camera }
        }
        Projection::Orthographic => Camera {
            position: center - axis * distance.max(radius),
            ..camera.zoomed((half_side / radius).min(1.0))
        },
    }
}
