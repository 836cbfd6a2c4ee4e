//! The manual against the product.

use std::fs;

use raykiln::*;
use serde_json::Value;

use crate::support::*;

fn page(name: &str) -> String {
    fs::read_to_string(repository().join(name)).unwrap()
}

/// The language and the text of each fenced block.
fn blocks(page: &str) -> impl Iterator<Item = (&str, &str)> {
    page.split("```").skip(1).step_by(2).map(|block| block.split_once('\n').unwrap())
}

/// A block whose first line is a comment with a file's name is also that file, for the blocks after it.
#[test]
fn every_scene_in_the_manual_renders() {
    let mut rendered = 0;
    for name in ["README.md", "docs/tutorial.md", "docs/reference.md"] {
        let (page, folder) = (page(name), Folder::with(&[]));
        for (language, text) in blocks(&page).filter(|block| ["toml", "json", "csv"].contains(&block.0)) {
            let title = text
                .lines()
                .next()
                .and_then(|line| line.strip_prefix("# "))
                .filter(|it| it.ends_with(language));
            let path = folder.path(title.unwrap_or(&format!("snippet.{language}")));
            fs::write(&path, text).unwrap();
            if language != "csv" {
                let Loaded { mut scene, warnings, .. } = load(&path).unwrap();
                (scene.settings.size, scene.settings.antialias) = (Size::new(48, 36), Antialias::Uniform(2));
                assert!(warnings.is_empty() && draw(&scene).rays.eye_hit > 20, "{name}:\n{text}");
                rendered += 1;
            }
        }
    }
    assert!(rendered >= 12);
}

#[test]
fn the_reference_and_the_schema_describe_every_key() {
    let schema: Value = serde_json::from_str(&Folder::with(&[]).run("schema").said()).unwrap();
    let (reference, tables) =
        (page("docs/reference.md"), schema["definitions"].as_object().unwrap().values().chain([&schema]));
    let keys: Vec<_> = tables.filter_map(|table| table["properties"].as_object()).flatten().collect();
    assert!(keys.len() > 100);
    for (key, value) in keys {
        assert!(reference.contains(&format!("`{key}`")), "the reference lacks `{key}`");
        assert!(value["description"].is_string(), "the schema does not describe `{key}`");
    }
}

#[test]
fn the_gallery_shows_every_example() {
    let gallery = page("docs/gallery.md");
    for path in fs::read_dir(repository().join("examples"))
        .unwrap()
        .map(|entry| entry.unwrap().path())
        .filter(|it| it.is_file())
    {
        let picture = format!("gallery/{}.jpg", path.file_stem().unwrap().display());
        assert!(
            gallery.contains(&picture) && repository().join("docs").join(&picture).is_file(),
            "{picture}"
        );
    }
}
