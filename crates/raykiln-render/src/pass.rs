//! How the passes other than color are sampled and visualized.

use glam::Vec3;
use raykiln_scene::{Antialias, Camera, Integrator, Pass, Settings, ToneMap};

/// The most samples of an albedo or a normal that accompanies adaptively sampled color.
const MAX_SAMPLES: u32 = 64;

/// Returns true if the pass takes samples all over the pixel and the lens.
pub fn is_antialiased(settings: &Settings) -> bool {
    match settings.pass {
        Pass::Color | Pass::Albedo => true,
        Pass::Normal => settings.layers.contains(Pass::Normal),
        Pass::Depth | Pass::Id => false,
    }
}

/// Returns true if the path tracer must record the albedo and the normal along with the color.
pub fn wants_guides(settings: &Settings) -> bool {
    let has_layers = settings.layers.contains(Pass::Albedo) || settings.layers.contains(Pass::Normal);
    settings.integrator == Integrator::Path && (settings.denoise || has_layers)
}

/// Removes from a view whatever applies only to color, unless that is its pass.
pub fn adapt_view(camera: &mut Camera, settings: &mut Settings) {
    if settings.pass == Pass::Color {
        return;
    }
    let samples = match settings.antialias {
        _ if !is_antialiased(settings) => {
            camera.lens_radius = 0.0;
            1
        }
        Antialias::Uniform(samples) => samples,
        Antialias::Adaptive(limit) => limit.min(MAX_SAMPLES),
        Antialias::Subdivide(times) => 4_u32.pow(times).min(MAX_SAMPLES),
    };
    *settings = Settings {
        integrator: Integrator::Whitted,
        antialias: Antialias::Uniform(samples),
        denoise: false,
        exposure: 0.0,
        tone_map: ToneMap::None,
        transparent: false,
        gamma: if settings.pass == Pass::Albedo { settings.gamma } else { 1.0 },
        ..*settings
    };
}

/// Returns true if a pass holds numbers that are not colors, so that only floats can store it as it is.
pub fn needs_visualization(pass: Pass) -> bool {
    !matches!(pass, Pass::Color | Pass::Albedo)
}

/// Converts the values of a pass to colors from 0 to 1. Pixels where nothing was hit are black.
pub fn visualize(pass: Pass, values: &[f32]) -> impl Iterator<Item = f32> {
    let depths = values.iter().copied().filter(|depth| depth.is_finite());
    let (near, far) =
        depths.fold((f32::INFINITY, f32::MIN_POSITIVE), |(near, far), it| (near.min(it), far.max(it)));
    let color = move |value: Vec3| match pass {
        // Inverse depth keeps a floor that runs to the horizon from using up every shade.
        Pass::Depth if value.is_finite() => {
            Vec3::splat(1.0 - 0.85 * (1.0 - near / value.x) / (1.0 - near / far).max(1e-9))
        }
        Pass::Normal if value != Vec3::ZERO => value * 0.5 + 0.5,
        // Irrational steps give consecutive ids very different colors.
        Pass::Id if value.x > 0.0 => {
            let number = f64::from(value.x) + f64::from(value.y) * 7.31;
            (glam::dvec3(0.819_172_5, 0.671_043_6, 0.549_700_5) * number).fract().as_vec3() * 0.8 + 0.2
        }
        _ => Vec3::ZERO,
    };
    values.as_chunks().0.iter().flat_map(move |&value| color(value.into()).to_array())
}
