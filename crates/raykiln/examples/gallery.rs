//! Renders every example into `docs/gallery`, and writes the page that shows them:
//! `cargo run --release --example gallery`.

use std::error::Error;
use std::fmt::Write;
use std::fs;
use std::path::Path;

use raykiln::Antialias;

const SECTIONS: [(&str, &[&str]); 6] = [
    ("Showpiece", &["showpiece.toml"]),
    (
        "Clipping",
        &[
            "pokeball.toml",
            "cube.toml",
            "sphere-in-cube.toml",
            "clipped-cube.toml",
            "larger-sphere.toml",
            "multiple-lights.toml",
            "soft-shadows.toml",
            "anti-aliasing.toml",
        ],
    ),
    ("Glass", &["glass-ball.toml", "fuzzy-glass.toml"]),
    ("Textures", &["still-life.toml", "paints.phong", "bumps.phong"]),
    ("POV-Ray", &["helix.pov"]),
    ("Classic formats", &["mine.view", "cage.view", "planeTest.view", "letters.data"]),
];

fn main() -> Result<(), Box<dyn Error>> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("../..");
    let mut page = String::from(
        "# Gallery\n\n`cargo run --release --example gallery` writes this page and its pictures.\n",
    );
    for (title, names) in SECTIONS {
        writeln!(page, "\n## {title}")?;
        for name in names {
            let (path, picture) = (root.join("examples").join(name), Path::new(name).with_extension("jpg"));
            let mut scene = raykiln::load(&path)?.scene;
            if scene.settings.antialias == Antialias::Uniform(1) {
                scene.settings.antialias = Antialias::Uniform(16);
            }
            raykiln::save(&raykiln::render(&scene)?, root.join("docs/gallery").join(&picture))?;
            let (caption, picture) = (caption(&fs::read_to_string(&path)?), picture.display());
            writeln!(page, "\n[`{name}`](../examples/{name}): {caption}\n\n![{name}](gallery/{picture})")?;
            println!("{picture}");
        }
    }
    Ok(fs::write(root.join("docs/gallery.md"), page)?)
}

/// The comment that a scene starts with.
fn caption(scene: &str) -> String {
    scene
        .lines()
        .map_while(|line| ["# ", "%", "//"].iter().find_map(|mark| line.strip_prefix(mark)))
        .map(str::trim)
        .collect::<Vec<_>>()
        .join(" ")
}
