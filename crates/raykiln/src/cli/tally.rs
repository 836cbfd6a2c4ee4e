//! The time and the rays that a render took.

use std::time::Instant;

use raykiln::{RayCounts, Writer};

#[derive(Clone, Copy)]
pub enum Phase {
    Read,
    Build,
    Render,
    Write,
}

pub struct Tally {
    since: Instant,
    seconds: [f64; 4],
    rays: RayCounts,
}

impl Tally {
    pub fn start() -> Self {
        Self { since: Instant::now(), seconds: [0.0; 4], rays: RayCounts::default() }
    }

    /// Puts the time since the last lap down to a phase.
    pub fn lap(&mut self, phase: Phase) {
        self.seconds[phase as usize] +=
            std::mem::replace(&mut self.since, Instant::now()).elapsed().as_secs_f64();
    }

    /// Ends a lap of rendering.
    pub fn add_render(&mut self, rays: RayCounts) {
        self.rays = self.rays + rays;
        self.lap(Phase::Render);
    }

    /// "1,024 rays, 0.012 s".
    pub fn summary(&self) -> String {
        let seconds = self.seconds.iter().sum::<f64>() + self.since.elapsed().as_secs_f64();
        format!("{} rays, {seconds:.3} s", indicatif::HumanCount(self.rays.total()))
    }

    /// The time since the last lap counts as writing.
    pub fn write_json(&self, writer: &mut dyn Writer) -> std::io::Result<()> {
        let [read, build, render, write] = self.seconds;
        let write = write + self.since.elapsed().as_secs_f64();
        let RayCounts { eye, eye_hit, reflect, refract, shadow } = self.rays;
        let json = serde_json::json!({
            "seconds": { "read": read, "build": build, "render": render, "write": write },
            "rays": { "eye": eye, "eye_hit": eye_hit, "reflect": reflect, "refract": refract, "shadow": shadow },
        });
        writeln!(writer, "{json:#}")
    }
}
