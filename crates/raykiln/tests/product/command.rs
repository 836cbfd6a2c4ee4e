//! The program's command line and console output.

use std::fs;

use crate::support::*;

const PAIR: [(&str, &str); 2] =
    [("a.view", "pixels 8 6 light1 0 0 9 255 255 255"), ("a.scene", "1 0 0 0 0 1 255 0 0 0 1")];

#[test]
fn success_prints_one_line_and_names_the_image_after_the_scene() {
    let folder = Folder::with(&[("my.ball.nff", NFF_BALL)]);
    let said = folder.run("render my.ball.nff").said();
    assert!(said.starts_with("my.ball.png: 40x30") && said.lines().count() == 1, "{said}");
    assert_eq!(folder.run("render my.ball.nff --quiet").said(), "");
    assert_eq!(folder.names(), ["my.ball.nff", "my.ball.png"]);
}

#[test]
fn one_file_of_a_cs510_pair_finds_the_other_and_cs510_has_its_own_default_output() {
    let folder = Folder::with(&PAIR);
    folder.run("cs510 a.view a.scene").said();
    for input in ["a.view", "a.scene", "a.scene a.view"] {
        folder.run(&format!("render {input}")).said();
        assert_eq!(read_picture(&folder.path("a.png")), read_picture(&folder.path("lab01.ppm")));
    }
    folder.run("render a.view a.view").assert_refused(1, "this is not a scene file");
    Folder::with(&PAIR[..1]).run("render a.view").assert_refused(1, "there is no a.scene");
}

#[test]
fn options_override_the_scene_and_stats_count_the_rays() {
    let folder =
        Folder::with(&[("a.nff", &format!("{NFF_VIEW}f 1 1 1 1 0.5 9 0.5 1 p 3 -99 -9 0 99 -9 0 0 99 0"))]);
    let rays = |options: &str| {
        folder.run(&format!("render a.nff --stats s.json --size 10x10 {options}")).said();
        let stats: serde_json::Value =
            serde_json::from_slice(&fs::read(folder.path("s.json")).unwrap()).unwrap();
        assert!(["read", "build", "render", "write"].iter().all(|phase| stats["seconds"][phase].is_f64()));
        ["eye", "eye_hit", "reflect", "refract", "shadow"].map(|kind| stats["rays"][kind].as_u64().unwrap())
    };
    assert_eq!(rays("--samples 3 --threads 3"), [300; 5]);
    assert_eq!(rays("--depth 0 --shadows off"), [100, 100, 0, 0, 0]);
}

#[test]
fn check_summarizes_and_warns_once_of_degenerate_shapes() {
    let folder = Folder::with(&[(
        "a.nff",
        &format!("{NFF_VIEW}s 0 0 0 1\np 4 0 0 0 1 1 1 2 2 2 3 3 3\ns 0 0 0 0\np 1 0 0 0"),
    )]);
    let outcome = folder.run("check a.nff");
    assert_eq!(
        outcome.said().lines().next(),
        Some("a.nff: valid nff, 40x30, 2 spheres, 2 triangles, 1 light, 1 material")
    );
    assert_eq!(outcome.stderr, "warning: skipped 3 degenerate shapes, the first at a.nff:9\n");
}

#[test]
fn bad_input_exits_1_and_bad_usage_2() {
    let folder = Folder::with(&[("a.nff", NFF_BALL), ("note", "Dear reader")]);
    folder.run("render a.nff a.png").assert_refused(1, "put `-o` before it");
    folder.run("check note").assert_refused(1, "note:1:1");
    folder.run("check a.nff --format gems").assert_refused(1, "`camera`");
    for usage in [
        "--size 40",
        "--size 0x9",
        "--samples 0",
        "--simd mmx",
        "--shadows maybe",
        "--threads 0",
        "--depth 999",
    ] {
        folder.run(&format!("render a.nff {usage}")).assert_refused(2, "invalid value");
    }
}

#[test]
fn a_scene_can_be_read_from_stdin_and_its_image_written_to_stdout() {
    let outcome = Outcome::of(program().args(["render", "-", "-o", "-"]).write_stdin(NFF_BALL));
    assert_eq!(
        image::load_from_memory_with_format(&outcome.stdout, image::ImageFormat::Png).unwrap().width(),
        40
    );
    assert!(outcome.stdout.ends_with(b"IEND\xae\x42\x60\x82"));
}

#[test]
fn every_example_renders_without_a_warning() {
    let (folder, examples) = (Folder::with(&[]), fs::read_dir(repository().join("examples")).unwrap());
    let scenes: Vec<_> = examples.map(|it| it.unwrap().path()).filter(|it| it.is_file()).collect();
    assert!(scenes.len() >= 18);
    for scene in scenes {
        let outcome = Outcome::of(
            program()
                .arg("render")
                .arg(&scene)
                .args(["--size", "48x32", "--samples", "2", "-o"])
                .arg(folder.path("a.png")),
        );
        assert_eq!((outcome.code, outcome.stderr.as_str()), (Some(0), ""), "{scene:?}");
        let picture = read_picture(&folder.path("a.png"));
        assert!(picture.iter().any(|&color| color != picture[0]), "{scene:?} is blank");
    }
}

#[test]
fn the_man_page_and_the_completions_cover_every_command() {
    let folder = Folder::with(&[]);
    for text in [
        folder.run("man").said(),
        folder.run("completions bash").said(),
        folder.run("completions zsh").said(),
    ] {
        assert!(["explain", "merge", "turntable", "tolerance"].iter().all(|word| text.contains(word)));
    }
    assert!(folder.run("--help").said().contains("raykiln render scene.toml"));
}

#[cfg(unix)]
#[test]
fn an_executable_named_cs510_runs_that_command() {
    let (folder, examples) = (Folder::with(&[]), repository().join("examples"));
    std::os::unix::fs::symlink(RAYKILN, folder.path("cs510")).unwrap();
    let files = ["planeTest.view", "planeTest.scene"].map(|name| examples.join(name));
    Outcome::of(
        assert_cmd::Command::from(command(folder.path("cs510"))).current_dir(folder.path("")).args(files),
    )
    .said();
    assert_eq!(folder.names(), ["cs510", "lab01.ppm"]);
}
