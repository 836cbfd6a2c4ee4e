use glam::Vec3;

use super::*;
use crate::Pixels;

/// The radiance of a white, diffuse surface, from every texel of an unturned map and from the sun.
fn white(lighting: &Lighting, normal: Vec3) -> Color {
    let image = &lighting.map.root.leaves()[0].image.as_ref().unwrap().image;
    let Pixels::Floats(floats) = &image.pixels else { panic!("a procedural map holds floats") };
    assert!(floats.iter().all(|value| (0.0..100.0).contains(value)));
    let texels = floats.as_chunks::<3>().0.iter().zip(map::directions(image.size));
    let sum: DVec3 = texels
        .map(|(&texel, it)| (Color::from(texel) * it.dot(normal).max(0.0) * it.x.hypot(it.z)).as_dvec3())
        .sum();
    let sun = lighting.sun.map_or(Color::ZERO, |sun| {
        let Emitter::Distant { direction, .. } = sun.emitter else { panic!("the sun is distant") };
        sun.color * normal.dot(-direction.as_vec3()).max(0.0)
    });
    sum.as_vec3() * std::f32::consts::TAU / image.size.area() as f32 + sun
}

fn daylight(elevation: f64, haze: f32) -> Lighting {
    let daylight = Daylight { elevation, azimuth: Some(0.0), haze };
    Environment::from(Surroundings::Daylight(daylight)).lighting(&Camera::default())
}

#[test]
fn the_studio_shows_white_without_clipping() {
    let studio = Environment::from(Surroundings::Studio).lighting(&Camera::default());
    let normals = map::directions(crate::Size::new(16, 8));
    let brightest = normals.map(|normal| white(&studio, normal).x).fold(0.0, f32::max);
    assert!((0.8..0.92).contains(&brightest), "{brightest}");
}

#[test]
fn daylight_is_exposed_alike_at_any_hour() {
    for elevation in [0.0, 5.0, 40.0, 90.0] {
        for haze in [0.0, 0.1, 1.0] {
            let facing = white(&daylight(elevation, haze), map::direction(elevation as f32, 0.0));
            assert!((0.85..0.95).contains(&facing.max_element()), "{elevation} {haze} {facing}");
        }
    }
}

#[test]
fn the_sky_is_blue_and_a_low_sun_is_red() {
    let [low, high] = [5.0, 60.0].map(|elevation| daylight(elevation, 0.1));
    let redness = |lighting: &Lighting| lighting.sun.map(|sun| sun.color.x / sun.color.z).unwrap();
    assert!(redness(&low) > 3.0 && redness(&high) < 1.8);
    let sky = white(&Lighting { sun: None, ..high }, Vec3::Y);
    assert!(sky.z > sky.y && sky.y > sky.x, "{sky}");
}
