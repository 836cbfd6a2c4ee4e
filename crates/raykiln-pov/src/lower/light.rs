//! Lights.

use raykiln_scene::{Emitter, Falloff, Light, Shadow, Spot};

use crate::model::Lamp;

pub fn light(lamp: &Lamp, quality: u8) -> Light {
    let (center, direction) = (lamp.position, lamp.point_at - lamp.position);
    let mut light = Light::point(center, lamp.color);
    if lamp.is_parallel {
        light.emitter = Emitter::Parallel { position: center, direction };
    } else if let Some((sides, counts)) = lamp.area.filter(|area| quality >= 5 && area.1[0] * area.1[1] > 1.0)
    {
        // A grid of lights reaches the very edges, and jitter goes past them. An even light that spreads
        // as much is a little larger, and a round one is like a square that is a little smaller.
        let widening = |count: f64| {
            let excess = (2.0 + f64::from(lamp.is_jittered)) / (count - 1.0).powi(2);
            if count < 2.0 { 0.0 } else { (1.0 + excess).sqrt() }
        };
        let edges = [0, 1].map(|side| sides[side] * widening(counts[side].trunc()));
        light.emitter = match (lamp.is_circular, lamp.is_oriented) {
            (true, true) => {
                Emitter::Sphere { center, radius: edges[0].length().max(edges[1].length()) / 2.0 }
            }
            (true, false) => Emitter::Rectangle { center, edges: edges.map(|edge| edge * 0.75_f64.sqrt()) },
            _ => Emitter::Rectangle { center, edges },
        };
        if !lamp.shines_from_area {
            light.shadow = Shadow::Probed((2.0 * counts[0] * counts[1]).clamp(21.0, 89.0) as u16);
        }
    }
    if lamp.is_spot {
        let inner = lamp.radius.abs().min(90.0);
        light.spot = Some(Spot {
            direction,
            inner,
            outer: lamp.falloff.abs().clamp(inner, 90.0),
            tightness: lamp.tightness,
        });
    }
    if lamp.fade_distance > 0.0 && lamp.fade_power > 0.0 {
        let quadratic = lamp.fade_distance.powf((-lamp.fade_power).into()).min(1e100);
        (light.color, light.falloff) =
            (2.0 * light.color, Falloff { quadratic, power: lamp.fade_power, ..Falloff::NONE });
    }
    if lamp.is_shadowless {
        light.shadow = Shadow::Fill;
    }
    light
}
