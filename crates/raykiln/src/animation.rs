//! Rendering one scene many times: frame by frame, on a turntable, or from other cameras.

use std::path::PathBuf;
use std::sync::{Arc, OnceLock};

use glam::{DAffine3, DQuat, DVec3};

use crate::{
    Animation, AutoCamera, Bounds, Camera, CameraLights, Destination, Diagnostic, Frame, Invalid, Labels,
    Light, Loaded, Object, Options, Orbit, PlacedCamera, Pose, Prepared, Projection, RenderError, Rendered,
    RenderedFile, Rig, SaveError, Scene, Settings, Size, Survey, render_to_file,
};

type Reload = Box<dyn Fn(Frame) -> Result<Loaded, Diagnostic> + Send + Sync>;

/// A loaded scene that can be evaluated at any frame, in any order and from any thread. Static geometry is
/// built only once.
pub struct AnimatedScene {
    path: PathBuf,
    still: SceneFrame,
    motion: Motion,
    bounds: Bounds,
    /// The scene as it was loaded, for framing it from another side and for turning its labels.
    scene: Scene,
    labels: Labels,
    /// The paths to the objects that keyframes move, and then to the labels.
    movers: Vec<Vec<usize>>,
    /// This is built only when something moves.
    rig: OnceLock<Rig>,
    auto_camera: Option<AutoCamera>,
    orbit: OnceLock<Orbit>,
    is_framed: bool,
    camera_lights: Option<CameraLights>,
}

enum Motion {
    None,
    Keyframed(Box<Animation>),
    /// The scene reads POV-Ray's clock, so it is reloaded for each frame.
    Clocked {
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
    /// The transforms of the objects that keyframes move.
    pub transforms: Vec<DAffine3>,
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
            transforms: Vec::new(),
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
            scene,
            files,
            animation,
            auto_camera,
            reads_clock,
            frame,
            is_framed,
            camera_lights,
            labels,
            ..
        } = loaded;
        let path = files.into_iter().next().unwrap_or_default();
        let in_file = |invalid| Diagnostic::new(&path, invalid);

        let keyframed = animation.as_ref().map(Animation::movers).unwrap_or_default();
        let movers = [&keyframed[..], &labels.paths].concat();
        let rig = OnceLock::new();
        let (prepared, transforms) = match &animation {
            Some(animation) if !keyframed.is_empty() => {
                let built = Rig::new(scene.clone(), movers.clone()).map_err(in_file)?;
                (rig.get_or_init(|| built).pose(&[]), animation.pose(1)?.transforms)
            }
            _ => (Prepared::new(&scene), Vec::new()),
        };
        let still = SceneFrame { transforms, ..SceneFrame::of(&scene, Arc::new(prepared.map_err(in_file)?)) };
        let bounds = Survey::default().bounds_of_all(&scene.objects);
        let motion = match animation {
            Some(animation) => Motion::Keyframed(animation.into()),
            None if reads_clock => Motion::Clocked { first_frame: frame, reload: Box::new(reload) },
            None => Motion::None,
        };
        let orbit = OnceLock::new();
        Ok(Self {
            path,
            still,
            motion,
            bounds,
            scene,
            labels,
            movers,
            rig,
            auto_camera,
            orbit,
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
        Bounds::of(&self.scene.objects)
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
            Motion::Keyframed(animation) => {
                let Pose { camera, lights, transforms } = animation.pose(frame.number)?;
                state = self.lit(SceneFrame {
                    camera: camera.unwrap_or(state.camera),
                    lights,
                    transforms,
                    ..state
                });
                if !state.transforms.is_empty() || camera.is_some() && !self.labels.paths.is_empty() {
                    state.scene = self.posed(&state).map_err(in_file)?;
                }
                Ok(state)
            }
            Motion::Clocked { first_frame, .. } if *first_frame == Some(frame) => Ok(state),
            Motion::Clocked { reload, .. } => {
                let (first, current) = (&self.scene, reload(frame)?.scene);
                let is_same = (&current.objects, &current.materials, &current.world)
                    == (&first.objects, &first.materials, &first.world);
                Ok(SceneFrame::of(
                    &current,
                    if is_same { state.scene } else { Arc::new(Prepared::new(&current).map_err(in_file)?) },
                ))
            }
        }
    }

    /// Replaces a frame's camera. The default lights, if the scene uses them, and any labels follow the camera.
    pub fn through(&self, state: SceneFrame, camera: Camera) -> SceneFrame {
        self.with_labels_turned(self.lit(SceneFrame { camera, ..state }))
    }

    fn lit(&self, state: SceneFrame) -> SceneFrame {
        SceneFrame {
            lights: self.camera_lights.map_or(state.lights, |lights| lights(&state.camera)),
            ..state
        }
    }

    fn with_labels_turned(&self, state: SceneFrame) -> SceneFrame {
        // The scene has been validated, and turning a label cannot make it invalid.
        let turned = (!self.labels.paths.is_empty()).then(|| self.posed(&state).ok()).flatten();
        SceneFrame { scene: turned.unwrap_or(state.scene), ..state }
    }

    /// Prepares the scene with a frame's transforms, and with its labels facing that frame's camera.
    fn posed(&self, state: &SceneFrame) -> Result<Arc<Prepared>, Invalid> {
        // As in `orbit`, the parallel work must stay outside `get_or_init`.
        let rig = match self.rig.get() {
            Some(rig) => rig,
            None => {
                let built = Rig::new(self.scene.clone(), self.movers.clone())?;
                self.rig.get_or_init(|| built)
            }
        };
        let moved = |path: &[usize]| {
            self.movers.iter().zip(&state.transforms).find(|it| it.0 == path).map(|it| *it.1)
        };
        let labels = self.labels.transforms(&self.scene.objects, &state.camera, &moved);
        rig.pose(&[&state.transforms[..], &labels].concat()).map(Arc::new)
    }

    /// Applies a native `camera` table, given as JSON, to a frame. If neither the table nor the scene's
    /// camera has a `from`, the objects are framed automatically, as if the table were in the scene file.
    pub fn with_camera(&self, state: SceneFrame, json: &str) -> Result<SceneFrame, Diagnostic> {
        let (mut camera, mut up) = self.camera_around(&self.scene.objects, &state, json)?;
        if !self.labels.paths.is_empty() {
            // Turning the labels changes what the camera must frame, but not its direction.
            let mut objects = self.scene.objects.clone();
            self.labels.aim(&mut objects, &camera);
            (camera, up) = self.camera_around(&objects, &state, json)?;
        }
        Ok(self.through(SceneFrame { sky_up: up.or(state.sky_up), ..state }, camera))
    }

    /// Returns a frame's camera with some keys replaced, and the sky's axis if that follows the camera.
    fn camera_around(
        &self,
        objects: &[Object],
        state: &SceneFrame,
        json: &str,
    ) -> Result<(Camera, Option<DVec3>), Diagnostic> {
        let size = state.settings.size;
        if let Some(keys) = &self.auto_camera
            && let Some((camera, up)) = keys.reframe(json, objects, size)?
        {
            return Ok((camera, state.scene.sky_up().abs_diff_eq(keys.up(), 1e-9).then_some(up)));
        }
        let has_moved = state.camera != self.still.camera;
        let orbit = if has_moved { &Orbit::new(state.camera, None) } else { self.orbit() };
        Ok((placed(orbit, objects).overridden(json, size)?, None))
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
        placed(self.orbit(), &self.scene.objects).overridden(json, size)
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
        self.with_labels_turned(SceneFrame {
            camera: state.camera.moved(motion),
            lights: state.lights.iter().map(|light| light.moved(motion)).collect(),
            ..state
        })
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
            // A view from straight above does not reveal which way is up.
            let pole =
                self.auto_camera.as_ref().filter(|keys| keys.is_tight()).map_or(orbit.pole, AutoCamera::up);
            self.orbit.get_or_init(|| Orbit { pole, ..orbit })
        })
    }
}

fn placed<'a>(orbit: &'a Orbit, objects: &'a [Object]) -> PlacedCamera<'a> {
    PlacedCamera { camera: &orbit.camera, target: orbit.pivot, up: orbit.pole, objects }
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
