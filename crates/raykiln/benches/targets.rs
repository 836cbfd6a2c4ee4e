//! The speed and memory targets, from scene file to PNG: `cargo bench`. They are set for two cores.

use std::error::Error;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::time::Instant;

use raykiln::{Antialias, Size};
use tempfile::TempDir;

type Result<T> = std::result::Result<T, Box<dyn Error>>;

const FULL_HD: Size = Size::new(1920, 1080);

struct Bench {
    folder: TempDir,
    all_met: bool,
}

impl Bench {
    /// Writes a scene whose table, `rows.csv`, holds these rows.
    fn scene<const N: usize>(&self, text: &str, rows: impl Iterator<Item = [f64; N]>) -> Result<PathBuf> {
        let table: String =
            rows.map(|row| row.map(|number| format!("{number:.4}")).join(",") + "\n").collect();
        fs::write(self.folder.path().join("rows.csv"), table)?;
        let path = self.folder.path().join("scene.toml");
        fs::write(&path, format!("light = [{{ position = [-5, 12, 30] }}]\n{text}"))?;
        Ok(path)
    }

    /// The median time of some runs.
    fn seconds(&self, path: &Path, samples: u32, runs: usize) -> Result<f64> {
        let run = |_| {
            let start = Instant::now();
            let mut scene = raykiln::load(path)?.scene;
            (scene.settings.size, scene.settings.antialias) = (FULL_HD, Antialias::Uniform(samples));
            raykiln::save(&raykiln::render(&scene)?, self.folder.path().join("picture.png"))?;
            Ok(start.elapsed().as_secs_f64())
        };
        let mut times = (0..runs).map(run).collect::<Result<Vec<_>>>()?;
        times.sort_by(f64::total_cmp);
        Ok(times[runs / 2])
    }

    fn report(&mut self, name: &str, measured: f64, target: f64, unit: &str) {
        self.all_met &= measured <= target;
        println!(
            "{name:48}{measured:8.2} {unit:3} target {target} {unit}{}",
            if measured <= target { "" } else { "  MISSED" }
        );
    }

    fn instances(&mut self) -> Result<()> {
        let mut random = fastrand::Rng::with_seed(1);
        let rows = (0..1_000_000)
            .map(|_| [200.0, 200.0, 200.0, 1.0, 360.0, 360.0, 360.0].map(|most| most * random.f64()));
        let scene = self.scene(
            "[[object]]\ngroup = [{ torus = {} }, { sphere = { radius = 0.5 } }]\nplacements = 'rows.csv'",
            rows,
        )?;
        let seconds = self.seconds(&scene, 1, 1)?;
        let status = fs::read_to_string("/proc/self/status").unwrap_or_default();
        match status
            .lines()
            .find_map(|line| line.strip_prefix("VmHWM:")?.trim_end_matches("kB").trim().parse::<f64>().ok())
        {
            Some(peak) => self.report(
                &format!("a million instances, in {seconds:.2} s"),
                peak * 1024.0 / 1e6,
                400.0,
                "MB",
            ),
            None => println!("a million instances: {seconds:.2} s; this system does not report peak memory"),
        }
        Ok(())
    }

    fn drilled_block(&self, side: u32) -> Result<f64> {
        let place = |at: u32| (f64::from(at) + 0.5) * 10.0 / f64::from(side) - 5.0;
        let hole = |at| {
            [
                place(at % side),
                -1.0,
                place(at / side),
                place(at % side),
                1.0,
                place(at / side),
                3.0 / f64::from(side),
            ]
        };
        let block = "[[object]]\ndifference = [{ box = { size = [10, 1, 10] } }, { cylinders = 'rows.csv' }]";
        self.seconds(&self.scene(block, (0..side * side).map(hole))?, 4, 5)
    }

    fn wires(&self, half: [f64; 3]) -> Result<f64> {
        let mut random = fastrand::Rng::with_seed(1);
        let wire = |_| {
            let [x, y, z] = [(); 3].map(|()| 10.0 * random.f64() - 5.0);
            [x - half[0], y - half[1], z - half[2], x + half[0], y + half[1], z + half[2], 0.003]
        };
        let wires = "camera = { from = [0, 0, 30], at = [0, 0, 0], fov = 35 }\n[[object]]\ncylinders = 'rows.csv'\nopen = true";
        self.seconds(&self.scene(wires, (0..5000).map(wire))?, 1, 5)
    }
}

fn main() -> Result<ExitCode> {
    let mut bench = Bench { folder: TempDir::new()?, all_met: true };
    // First, because a process's peak memory never falls.
    bench.instances()?;
    let pokeball = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../examples/pokeball.toml");
    bench.report("the pokeball, with 16 samples", bench.seconds(&pokeball, 16, 5)?, 1.0, "s");
    bench.report(
        "10,000 drilled holes, against 100",
        bench.drilled_block(100)? / bench.drilled_block(10)?,
        3.0,
        "x",
    );
    bench.report(
        "5,000 diagonal wires, against upright ones",
        bench.wires([2.83; 3])? / bench.wires([0.0, 4.0, 0.0])?,
        3.0,
        "x",
    );
    Ok(if bench.all_met { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}
