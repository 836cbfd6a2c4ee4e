//! Checks that the manual agrees with the product.

use std::fs;
use std::path::{Path, PathBuf};

use raykiln::*;
use serde_json::Value;

use crate::support::*;

/// The pages that together document every key of the native format.
const KEY_PAGES: [&str; 4] =
    ["docs/figures.md", "docs/reference.md", "docs/shapes.md", "docs/converted-scenes.md"];

/// Reads a page, given its path relative to the repository.
fn page(path: impl AsRef<Path>) -> String {
    fs::read_to_string(repository().join(path)).unwrap()
}

/// Returns the language and the text of each fenced code block.
fn code_blocks(page: &str) -> impl Iterator<Item = (&str, &str)> {
    page.split("```").skip(1).step_by(2).map(|block| block.split_once('\n').unwrap())
}

/// Returns the text between the fenced code blocks.
fn prose(page: &str) -> impl Iterator<Item = &str> {
    page.split("```").step_by(2)
}

/// Returns the target of each link and image.
fn links(page: &str) -> impl Iterator<Item = &str> {
    prose(page).flat_map(|text| text.split("](").skip(1)).map(|rest| rest.split_once(')').unwrap().0)
}

/// Returns the anchor that GitHub gives to each heading.
fn anchors(page: &str) -> impl Iterator<Item = String> {
    prose(page).flat_map(str::lines).filter(|line| line.starts_with('#')).map(|heading| {
        let title = heading.trim_start_matches('#').trim().to_lowercase().replace(' ', "-");
        title.chars().filter(|letter| letter.is_alphanumeric() || ['-', '_'].contains(letter)).collect()
    })
}

/// Returns the files directly inside a folder of the repository.
fn files_in(folder: &str) -> impl Iterator<Item = PathBuf> {
    let entries = fs::read_dir(repository().join(folder)).unwrap();
    entries.map(|entry| entry.unwrap().path()).filter(|path| path.is_file())
}

/// A block that starts with a comment such as `# stage.toml` is saved under that name for later blocks to use.
#[test]
fn every_scene_in_the_manual_renders() {
    let mut rendered = 0;
    for name in ["README.md", "docs/tutorial.md"].into_iter().chain(KEY_PAGES) {
        let page = page(name);
        let folder = Folder::with(&[]);
        fs::copy(repository().join("examples/parts/tile.png"), folder.path("tile.png")).unwrap();
        for (language, text) in code_blocks(&page).filter(|block| ["toml", "json", "csv"].contains(&block.0))
        {
            let file_name = text
                .lines()
                .next()
                .and_then(|line| line.strip_prefix("# "))
                .filter(|comment| comment.ends_with(language));
            let path = folder.path(file_name.unwrap_or(&format!("snippet.{language}")));
            fs::write(&path, text).unwrap();
            if language != "csv" {
                let Loaded { mut scene, warnings, .. } = load(&path).unwrap();
                scene.settings.size = Size::new(48, 36);
                scene.settings.antialias = Antialias::Uniform(2);
                assert!(warnings.is_empty() && draw(&scene).rays.eye_hit > 20, "{name}:\n{text}");
                rendered += 1;
            }
        }
    }
    assert!(rendered >= 40);
}

#[test]
fn the_manual_and_the_schema_describe_every_key() {
    let schema: Value = serde_json::from_str(&Folder::with(&[]).run("schema").said()).unwrap();
    let manual = KEY_PAGES.map(page).concat();
    let tables = schema["definitions"].as_object().unwrap().values().chain([&schema]);
    let keys: Vec<_> = tables.filter_map(|table| table["properties"].as_object()).flatten().collect();
    assert!(keys.len() > 100);
    for (key, value) in keys {
        assert!(manual.contains(&format!("`{key}`")), "none of {KEY_PAGES:?} describes `{key}`");
        assert!(value["description"].is_string(), "the schema does not describe `{key}`");
    }
}

#[test]
fn the_gallery_shows_every_example() {
    let gallery = page("docs/gallery.md");
    for path in files_in("examples") {
        let image = format!("gallery/{}.jpg", path.file_stem().unwrap().display());
        assert!(gallery.contains(&image) && repository().join("docs").join(&image).is_file(), "{image}");
    }
}

#[test]
fn every_tutorial_step_shows_an_image() {
    let tutorial = page("docs/tutorial.md");
    let steps: Vec<_> =
        tutorial.split("\n## ").filter(|section| section.starts_with(char::is_numeric)).collect();
    assert!(steps.len() >= 7);
    for step in steps {
        assert!(links(step).any(|link| link.starts_with("tutorial/")), "this step has no image:\n{step}");
    }
}

#[test]
fn every_link_in_the_manual_has_a_target() {
    let pages = files_in("docs").filter(|path| path.extension().is_some_and(|extension| extension == "md"));
    for path in pages.chain(["README.md", "CHANGELOG.md"].map(|name| repository().join(name))) {
        let text = page(&path);
        for link in links(&text).filter(|link| !link.contains("://")) {
            let (file, anchor) = link.split_once('#').unwrap_or((link, ""));
            let target = if file.is_empty() { path.clone() } else { path.parent().unwrap().join(file) };
            assert!(target.exists(), "{}: there is no file for {link}", path.display());
            if !anchor.is_empty() {
                let has_heading = anchors(&page(&target)).any(|heading| heading == anchor);
                assert!(has_heading, "{}: there is no heading for {link}", path.display());
            }
        }
    }
}
